package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Optional;

/** What Helm did to one release between two states of a cluster, and how Helm takes that back. */
public record HelmWindow(HelmRelease release, Past after) implements Scene.Survey<Optional<Failure>> {
    private static final String OTHERWISE = "use `helm upgrade`, or name the objects to revert";

    /** Why an object is left to Helm. Empty if it is not Helm's, or if Helm has written no revision of its release. */
    public static Optional<Failure> claimOn(Subject subject, JsonNode object, Scene scene, Past after) {
        return HelmRelease.of(subject, object).flatMap(release -> scene.once(new HelmWindow(release, after)));
    }

    @Override
    public Optional<Failure> of(Scene scene) {
        Past before = scene.past();
        List<Subject> records = release.recordsIn(after, scene);
        // An uninstall leaves no record, and so nothing to roll back to.
        if (records.stream().allMatch(record -> isAsItWas(record, before))) {
            return Optional.empty();
        }
        Optional<Subject> deployed = release.deployedIn(scene);
        if (deployed.isPresent()) {
            return rollback(deployed.get(), records.getLast(), scene);
        }
        return Optional.of(
                release.recordsIn(before, scene).isEmpty()
                        ? Failure.of(
                                "Helm installed " + release.name() + " in the window",
                                release.command("uninstall") + " removes it, with any claim that it has made")
                        : Failure.of(
                                changed() + ", and no record from before says that it was deployed",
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
        return switch (HelmRollback.of(Optional.of(deployed), last.flatMap(scene::live), scene)) {
            case HelmRollback.Needless() -> Optional.empty();
            case HelmRollback.Impossible() ->
                Optional.of(Failure.of(changed() + ", and no longer has the revision from before", OTHERWISE));
            case HelmRollback.Possible rollback ->
                Optional.of(adviceOn(rollback, last.equals(Optional.of(lastOfWindow))));
        };
    }

    private Failure adviceOn(HelmRollback.Possible rollback, boolean endsWithTheWindow) {
        List<String> atStake = rollback.then().claimsAtStakeFrom(rollback.now());
        if (!atStake.isEmpty()) {
            return Failure.of(changed() + ", and a rollback could cost the data of " + Text.some(atStake), OTHERWISE);
        }
        List<String> added = rollback.now().objectsBeyond(rollback.then());
        return Failure.of(
                changed(),
                "run " + release.rollbackTo(rollback.record())
                        + (added.isEmpty() ? "" : ", which deletes " + Text.some(added))
                        + (endsWithTheWindow
                                ? ""
                                : "; that undoes Helm's later revisions too, so to keep those, name the objects to revert"));
    }

    private String changed() {
        return "Helm changed " + release.name() + " in the window";
    }
}
