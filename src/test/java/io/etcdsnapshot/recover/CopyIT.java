package io.etcdsnapshot.recover;

import static io.etcdsnapshot.recover.Fates.base64;
import static io.etcdsnapshot.recover.Fates.fates;
import static io.etcdsnapshot.recover.Manifests.autoscaler;
import static io.etcdsnapshot.recover.Manifests.claim;
import static io.etcdsnapshot.recover.Manifests.definition;
import static io.etcdsnapshot.recover.Manifests.deployment;
import static io.etcdsnapshot.recover.Manifests.secret;
import static io.etcdsnapshot.recover.Manifests.statefulSet;
import static io.etcdsnapshot.recover.Manifests.volume;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.LiveCluster;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Objects that go elsewhere than where they were: into another namespace, into files, or nowhere. */
class CopyIT {
    @AutoClose
    private static final LiveCluster CLUSTER = new LiveCluster();

    private static final String SERVICE =
            "{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {type: NodePort, selector: {app: db}, ports: [{port: 5432}]}}";

    @Test
    void aCopyRunsBesideItsOriginalAndTakesNothingFromIt() {
        CLUSTER.create(
                "shop",
                volume("shop-disk", "Delete"),
                claim("uploads", "shop-disk"),
                SERVICE,
                "{apiVersion: v1, kind: Secret, metadata: {name: url}, stringData: {url: 'postgres://db.shop.svc/shop'}}",
                "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}",
                """
                {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: web},
                  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view},
                  subjects: [{kind: ServiceAccount, name: web, namespace: shop}]}""",
                """
                {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web},
                  spec: {defaultBackend: {service: {name: db, port: {number: 5432}}}}}""",
                deployment("web", "volumes: [{name: a, persistentVolumeClaim: {claimName: uploads}}]"),
                deployment("nfs", "volumes: [{name: share, nfs: {server: a, path: /a}}]")
                        .replace("image: a", "image: a, volumeMounts: [{name: share, mountPath: /a}]"));
        CLUSTER.await("shop", "pvc/uploads", "/status/phase", "Bound");
        String snapshot = CLUSTER.save();
        JsonNode original = CLUSTER.get("shop", "svc/db", "pvc/uploads", "pv/shop-disk", "secret/url");

        Result result = CLUSTER.recover(snapshot, "-n=shop", "--to-namespace=shop-copy");

        assertThat(result.exit()).isEqualTo(3);
        assertThat(fates(result))
                .containsEntry("Namespace/shop-copy", "created")
                .containsEntry("Service/db", "created")
                .containsEntry("Deployment/web", "created")
                .containsEntry("PersistentVolumeClaim/uploads", "created; it gets a new, empty volume")
                .hasEntrySatisfying(
                        "Ingress/web", fate -> assertThat(fate).startsWith("held; it has the original's hosts"))
                .hasEntrySatisfying(
                        "Deployment/nfs",
                        fate -> assertThat(fate).startsWith("held; it may write to the original's data"))
                .doesNotContainKey("PersistentVolume/shop-disk");
        assertThat(CLUSTER.get("shop", "svc/db", "pvc/uploads", "pv/shop-disk", "secret/url"))
                .isEqualTo(original);
        assertThat(CLUSTER.get("shop-copy", "pvc/uploads").path("spec").has("volumeName"))
                .isFalse();
        assertThat(CLUSTER.get("shop-copy", "rolebinding/web")
                        .at("/subjects/0/namespace")
                        .asText())
                .isEqualTo("shop-copy");
        assertThat(CLUSTER.get("shop-copy", "secret/url").at("/data/url").asText())
                .isEqualTo(base64("postgres://db.shop-copy.svc/shop"));
        CLUSTER.await("shop-copy", "deploy/web", "/status/replicas", "1");

        CLUSTER.recover(snapshot, "-n=shop", "ingress/web", "deploy/nfs", "--to-namespace=shop-copy")
                .succeeded();
        assertThat(fates(CLUSTER.recover(snapshot, "-n=shop", "--to-namespace=shop-copy")
                                .succeededCleanly())
                        .values())
                .allMatch(fate -> fate.equals("exists") || fate.startsWith("skipped"));
    }

    @Test
    void aCopysClaimIsHeldWhileTheOldVolumeIsFreeForTheTaking() {
        CLUSTER.create("freed", volume("freed-disk", "Retain"), claim("data", "freed-disk"));
        CLUSTER.await("freed", "pvc/data", "/status/phase", "Bound");
        String snapshot = CLUSTER.save();
        CLUSTER.delete("freed", "pvc/data");
        CLUSTER.patch("freed", "pv/freed-disk", "{'spec':{'claimRef':null}}");

        CLUSTER.recover(snapshot, "-n=freed", "--to-namespace=freed-copy")
                .failed(3, "could be given the volume freed-disk");

        assertThat(CLUSTER.has("freed-copy", "pvc/data")).isFalse();
    }

    @Test
    void whatIsExcludedStaysAwayEvenIfItIsNeeded() {
        CLUSTER.create("picky", secret("a"), secret("b"), SERVICE, deployment("web", "imagePullSecrets: [{name: a}]"));
        String snapshot = CLUSTER.save();
        CLUSTER.delete("picky", "secret/a", "secret/b", "svc/db", "deploy/web");

        CLUSTER.recover(snapshot, "-n=picky", "--exclude=secret/c").failed(2, "--exclude names secret/c");
        CLUSTER.recover(snapshot, "-n=picky", "--exclude=secrts").failed(2, "no kind called");
        Result result = CLUSTER.recover(snapshot, "-n=picky", "--exclude=secret/a", "--exclude=svc")
                .succeededCleanly();

        assertThat(fates(result))
                .containsEntry("Secret/a", "skipped; it is excluded")
                .containsEntry("Service/db", "skipped; it is excluded")
                .containsEntry("Secret/b", "created")
                .containsEntry("Deployment/web", "created; it goes without secret/a, which is excluded");
        assertThat(CLUSTER.has("picky", "secret/a")).isFalse();
    }

    @Test
    void anExportAppliesToAnEmptyClusterAndHasTheOriginalsSpecs() throws IOException {
        CLUSTER.create("files", definition("Gadget", "files.example.com"), volume("files-disk", "Retain"));
        CLUSTER.api
                .kubectl("wait", "--for=condition=Established", "crd", "--all")
                .succeeded();
        CLUSTER.create(
                "files",
                SERVICE,
                secret("word"),
                claim("data", "files-disk"),
                statefulSet("db", 0, "Retain"),
                autoscaler("db", 1, 2),
                deployment("web", "imagePullSecrets: [{name: word}]"),
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: odd}, data: {a: 'yes', b: '010', c: \"x\\n\\ny\\n\"}}",
                "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: '..:A b'}}",
                "{apiVersion: files.example.com/v1, kind: Gadget, metadata: {name: one}, spec: {size: 3}}");
        CLUSTER.await("files", "pvc/data", "/status/phase", "Bound");
        String snapshot = CLUSTER.save();
        Path directory = Programs.newDirectory().resolve("new/export");

        Result result = CLUSTER.recover(snapshot, "-n=files", "--export", directory, "--kubeconfig=/nonexistent")
                .succeededCleanly();

        assertThat(fates(result)).containsEntry("Secret/word", "left; only --show-secrets writes it");
        assertThat(Trees.entries(directory)).hasSize(11).allSatisfy(file -> {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-------");
            assertThat(file)
                    .content()
                    .doesNotContain(
                            base64("hunter2"), "uid:", "resourceVersion", "\nstatus:", "managedFields", "last-applied");
        });
        CLUSTER.recover(snapshot, "-n=files", "--export", directory).failed(2, "is not empty");

        Path whole = Programs.newDirectory();
        CLUSTER.recover(snapshot, "-n=files", "--export", whole, "--show-secrets")
                .succeededCleanly()
                .said("Run that twice");
        try (var etcd = EtcdServer.start(EtcdServer.MEMBER);
                var empty = new ApiServer(List.of(etcd))) {
            var _ = empty.kubectl("apply", "--namespace=", "--server-side", "-f", whole);
            empty.kubectl("wait", "--for=condition=Established", "crd", "--all").succeeded();
            empty.kubectl("apply", "--namespace=", "--server-side", "-f", whole).succeeded();
            String[] objects = {
                "svc/db", "secret/word", "pvc/data", "sts/db", "hpa/db", "deploy/web", "cm/odd", "gadget/one"
            };
            assertThat(contentOf(empty.kubectl("get", "--namespace=files", List.of(objects), "-o=json")
                            .succeeded()
                            .json()))
                    .isEqualTo(contentOf(CLUSTER.get("files", List.of(objects))));
        }
    }

    private static List<ObjectNode> contentOf(JsonNode list) {
        List<ObjectNode> items = Json.objectsAt(list, "/items");
        items.forEach(item -> Json.remove(item.retain("spec", "data"), "/spec", List.of("clusterIP", "clusterIPs")));
        return items;
    }

    @Test
    void aCopyNeedsOneSourceAndAnotherName() {
        CLUSTER.create("one", secret("a"));
        CLUSTER.create("two", secret("a"));
        String snapshot = CLUSTER.save();

        CLUSTER.recover(snapshot, "secrets", "-A", "--to-namespace=three").failed(2, "copies from one namespace");
        CLUSTER.recover(snapshot, "-n=one", "--to-namespace=one").failed(2, "that the objects are from");
        CLUSTER.recover(snapshot, "-n=one", "--to-namespace=").failed(2, "a namespace's name");
        CLUSTER.recover(snapshot, "-n=one", "--export=").failed(2, "--export is empty");
    }
}
