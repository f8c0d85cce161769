package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Optional;

/** What Helm did to one release between two states of a cluster, and how Helm takes that back. */
public record HelmWindow(HelmRelease release, Past after) implements Scene.Survey<Optional<Failure>> {
    /** Why an object is left to Helm. Empty if it is not Helm's, or if Helm has written no revision of its release. */
    public static Optional<Failure> claimOn(Subject subject, JsonNode object, Scene scene, Past after) {
        return HelmRelease.of(subject, object).flatMap(release -> scene.once(new HelmWindow(release, after)));
    }

    @Override
    public Optional<Failure> of(Scene scene) {
        Past before = scene.past();
        List<Subject> records = release.recordsIn(after);
        // An uninstall leaves no record, and so nothing to roll back to.
        if (records.stream().allMatch(record -> isAsItWas(record, before))) {
            return Optional.empty();
        }
        Optional<Subject> deployed = release.deployedIn(before);
        if (deployed.isPresent()) {
            return rollback(deployed.get(), records.getLast(), scene);
        }
        return Optional.of(
                release.recordsIn(before).isEmpty()
                        ? Failure.of(
                                "Helm installed " + release.name() + " in the window",
                                release.command("uninstall") + " removes it, with any claim that it has made")
                        : Failure.of(
                                "Helm changed " + release.name()
                                        + " in the window, and no record from before says that it was deployed",
                                "see " + release.command("history")));
    }

    /** Helm puts the time of each change to a record into its labels. */
    private boolean isAsItWas(Subject record, Past before) {
        Optional<JsonNode> labels = after.objectOf(record).map(object -> object.at("/metadata/labels"));
        return before.entryOf(record)
                        .map(Entry::revision)
                        .equals(after.entryOf(record).map(Entry::revision))
                || (labels.isPresent()
                        && labels.equals(before.objectOf(record).map(object -> object.at("/metadata/labels"))));
    }

    /** Empty once Helm is back where it was. What is left then was done by hand. */
    private Optional<Failure> rollback(Subject deployed, Subject lastOfWindow, Scene scene) {
        Optional<Subject> last = release.lastLive(deployed.kind(), scene);
        Optional<JsonNode> record = last.flatMap(scene::live);
        Optional<HelmRevision> then = scene.past().objectOf(deployed).flatMap(HelmRevision::in);
        Optional<HelmRevision> now = record.flatMap(HelmRevision::in);
        String changed = "Helm changed " + release.name() + " in the window";
        String otherwise = "use `helm upgrade`, or name the objects to revert";
        if (then.isPresent()
                && then.equals(now)
                && HelmRelease.statusOf(record.orElseThrow()).equals("deployed")) {
            return Optional.empty();
        } else if (then.isEmpty()
                || now.isEmpty()
                || !scene.live(deployed).flatMap(HelmRevision::in).equals(then)) {
            // After a reinstall, the same number is another revision.
            return Optional.of(Failure.of(changed + ", and no longer has the revision from before", otherwise));
        }
        List<String> atStake = then.get().claimsAtStakeFrom(now.get());
        List<String> added = now.get().objectsBeyond(then.get());
        return Optional.of(
                atStake.isEmpty()
                        ? Failure.of(
                                changed,
                                "run " + release.rollbackTo(deployed)
                                        + (added.isEmpty() ? "" : ", which deletes " + Text.some(added))
                                        + (last.equals(Optional.of(lastOfWindow))
                                                ? ""
                                                : "; that undoes Helm's later revisions too, so to keep those, name the objects to revert"))
                        : Failure.of(
                                changed + ", and a rollback could cost the data of " + Text.some(atStake), otherwise));
    }
    // CUT
}
