package io.etcdsnapshot.serve;

import io.etcdsnapshot.kube.table.Ages;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** The routes of Kubernetes' API that kubectl, helm and k9s need in order to read. */
final class ReadOnlyApi {
    private final Allowance allowance = new Allowance();
    private final ServedCluster cluster;
    private final Discovery discovery;
    private final CountDownLatch closed;

    ReadOnlyApi(ServedCluster cluster, CountDownLatch closed) {
        this.cluster = cluster;
        this.discovery = new Discovery(cluster);
        this.closed = closed;
    }

    void answer(Call call) throws IOException {
        if (!call.header("Impersonate-User").isEmpty()) {
            throw Refusal.forbidden("a snapshot cannot tell what another user may do; leave out --as");
        } else if (call.method().equals("POST") && call.path().equals(AccessReview.PATH)) {
            call.answer(201, AccessReview.answer(call.body()));
        } else if (call.method().equals("GET")) {
            get(call, call.path());
        } else {
            throw Refusal.readOnly();
        }
    }

    private void get(Call call, List<String> path) throws IOException {
        String root = path.isEmpty() ? "" : path.getFirst();
        int versioned = root.equals("api") ? 2 : 3;
        if (path.equals(List.of("version"))) {
            call.answer(200, discovery.version());
        } else if (!root.equals("api") && !root.equals("apis")) {
            throw Refusal.unknownPath();
        } else if (path.size() == 1
                && Text.commaSeparated(call.header("Accept")).contains(Discovery.AGGREGATED)) {
            call.answerAs(Discovery.AGGREGATED, discovery.aggregated(root.equals("api")));
        } else if (path.size() == 1) {
            call.answer(200, root.equals("api") ? discovery.coreVersions() : discovery.groups());
        } else if (path.size() < versioned) {
            call.answer(200, discovery.group(path.getLast()));
        } else if (path.size() == versioned) {
            call.answer(200, discovery.resourcesOf(String.join("/", path.subList(1, versioned))));
        } else {
            getObjects(call, String.join("/", path.subList(1, versioned)), path.subList(versioned, path.size()));
        }
    }

    /** The path is {@code [namespaces/NAMESPACE/]RESOURCE[/NAME[/PART]]}. */
    private void getObjects(Call call, String apiVersion, List<String> path) throws IOException {
        boolean inNamespace = path.size() > 2 && path.getFirst().equals("namespaces");
        String namespace = inNamespace ? path.get(1) : "";
        List<String> rest = path.subList(inNamespace ? 2 : 0, path.size());
        Resource resource = discovery.find(apiVersion, rest.getFirst());
        if (inNamespace && !resource.kind().namespaced()) {
            throw Refusal.unknownPath();
        } else if (rest.size() > 2) {
            throw Refusal.badRequest("a snapshot holds objects alone, and has no " + rest.get(2) + " of one");
        }

        Form form = Form.askedFor(call, resource, new Ages(cluster.time()));
        var objects = new RequestedObjects(cluster, resource, form, call, allowance);
        if (rest.size() == 2) {
            call.answer(200, objects.one(resource.kind().keyOf(namespace, rest.getLast())));
        } else if (call.isOn("watch")) {
            new ListAnswer(objects, namespace, form, call, allowance).watch(closed);
        } else {
            new ListAnswer(objects, namespace, form, call, allowance).list();
        }
    }
}
