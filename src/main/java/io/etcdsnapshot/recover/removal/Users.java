package io.etcdsnapshot.recover.removal;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.Subject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** The live objects that refer to those of one namespace, or to those that have none, by what they refer to. */
record Users(String namespace) implements Scene.Survey<Map<Subject, List<Candidate>>> {
    private static final List<String> USED = List.of(
            "Secret",
            "ConfigMap",
            "ServiceAccount",
            "Service",
            "Role",
            "ClusterRole",
            "PriorityClass",
            "RuntimeClass",
            "StorageClass",
            "IngressClass");

    private static final List<String> KINDS = List.of(
            "Deployment",
            "StatefulSet",
            "DaemonSet",
            "CronJob",
            "Job",
            "ReplicationController",
            "Ingress",
            "ServiceAccount",
            "RoleBinding",
            "ClusterRoleBinding",
            "PersistentVolumeClaim",
            "PersistentVolume");

    /** Nearly all of these follow one of the above, and a whole cluster has too many. */
    private static final List<String> NUMEROUS = List.of("ReplicaSet", "Pod");

    static List<Candidate> of(Subject used, Scene scene) {
        return USED.contains(used.kind().builtInName())
                ? scene.once(new Users(used.namespace())).getOrDefault(used, List.of())
                : List.of();
    }

    @Override
    public Map<Subject, List<Candidate>> of(Scene scene) {
        var users = new HashMap<Subject, List<Candidate>>();
        for (String kind : namespace.isEmpty()
                ? KINDS
                : Stream.concat(KINDS.stream(), NUMEROUS.stream()).toList()) {
            for (JsonNode live : scene.allLive(kind, BuiltInKinds.named(kind).namespaced() ? namespace : "")) {
                Candidate user = Candidate.ofLive(
                        Subject.of(
                                kind,
                                live.at("/metadata/namespace").asText(),
                                live.at("/metadata/name").asText()),
                        live,
                        scene);
                usesOf(user)
                        .forEach(used -> users.computeIfAbsent(used, _ -> new ArrayList<>())
                                .add(user));
            }
        }
        return users;
    }

    static Stream<Subject> usesOf(Candidate user) {
        JsonNode object = user.object();
        JsonNode spec = object.path("spec");
        Stream<Stream<Subject>> uses = switch (user.subject().kind().builtInName()) {
            case "Ingress" ->
                Stream.of(
                        meant(user, "Secret", spec.findValues("secretName")),
                        meant(user, "Service", spec.findValues("service")),
                        meant(user, "IngressClass", spec.findValues("ingressClassName")));
            case "ServiceAccount" -> Stream.of(meant(user, "Secret", object.path("imagePullSecrets")));
            case "RoleBinding", "ClusterRoleBinding" ->
                Stream.of(
                        meant(user, object.at("/roleRef/kind").asText(), List.of(object.path("roleRef"))),
                        meant(user, "ServiceAccount", object.path("subjects")));
            case "PersistentVolume" ->
                Stream.of(meant(
                        user,
                        "Secret",
                        spec.path("csi")
                                .valueStream()
                                .filter(part -> part.has("namespace"))
                                .toList()));
            case "PersistentVolumeClaim" -> Stream.of(meant(user, "StorageClass", spec.findValues("storageClassName")));
            default ->
                Stream.of(
                        user.companions().stream(),
                        meant(user, "Service", spec.findValues("serviceName")),
                        meant(user, "StorageClass", spec.findValues("storageClassName")));
        };
        return uses.flatMap(Function.identity());
    }

    /** A reference is a name, or has one and perhaps a namespace. */
    private static Stream<Subject> meant(Candidate user, String kind, Iterable<JsonNode> references) {
        return StreamSupport.stream(references.spliterator(), false)
                .map(each -> Subject.of(
                        kind,
                        each.path("namespace").asText(user.subject().namespace()),
                        each.path("name").asText(each.asText())));
    }
}
