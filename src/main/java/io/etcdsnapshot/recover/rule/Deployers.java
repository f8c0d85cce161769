package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.stream.Stream;

/** What there is to say about the tool that deploys an object, whatever its kind. */
public final class Deployers {
    /** @param marks the labels or annotations by which it knows its objects */
    private record Syncer(String name, List<String> marks) {
        boolean tracks(JsonNode object) {
            return marks.stream()
                    .anyMatch(mark -> object.at("/metadata/labels").has(mark)
                            || object.at("/metadata/annotations").has(mark));
        }
    }

    private static final List<Syncer> SYNCERS = List.of(
            new Syncer("Argo CD", List.of("argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance")),
            new Syncer("Flux", List.of("kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name")));

    /** A syncer would prune a copy that has the marks of its original. */
    static void untrack(ObjectNode object) {
        List<String> marks =
                SYNCERS.stream().flatMap(syncer -> syncer.marks().stream()).toList();
        Json.remove(object, "/metadata/labels", marks);
        Bookkeeping.removeAnnotations(object, marks);
    }

    /** Clauses for an object that is written. */
    public static List<String> notesOn(Candidate candidate) {
        return syncersOf(candidate).map(name -> name + " tracks it").toList();
    }

    /** Sentences for the same. Many objects share each. */
    public static List<String> adviceOn(Candidate candidate) {
        if (candidate.original().isPresent()) {
            return HelmRelease.of(candidate.subject(), candidate.object()).stream()
                    .map(release ->
                            "The copy has no history of " + release + ". `helm install` takes its objects over.")
                    .toList();
        }
        return Stream.concat(
                        HelmRelease.adviceOn(candidate).stream(),
                        syncersOf(candidate)
                                .map(name -> name + " will change or prune what it tracks until that is as in Git."
                                        + " Revert the change there, or pause its sync."))
                .toList();
    }

    /** Sentences for an object that is left otherwise than the snapshot has it. */
    public static List<String> adviceOnLeaving(Candidate candidate) {
        return candidate.original().isPresent()
                ? List.of()
                : HelmRelease.adviceOn(candidate).stream().toList();
    }

    private static Stream<String> syncersOf(Candidate candidate) {
        return SYNCERS.stream()
                .filter(syncer -> syncer.tracks(candidate.object()))
                .map(Syncer::name);
    }

    private Deployers() {}
}
