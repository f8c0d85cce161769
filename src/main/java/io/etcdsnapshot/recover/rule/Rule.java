package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.ObjectApi;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The care that one kind of object needs. Each default is that of a kind that needs none. */
public interface Rule {
    /** What is done with an object that a controller owns. */
    enum WhenControlled {
        LEAVE_UNLESS_NAMED,
        /** A built-in controller answers one too many by deleting one, so not even a name overrules it. */
        LEAVE_TO_BUILT_IN,
        /** The controller would make it again, but not with what was in it. */
        RECOVER
    }

    // What it needs.

    default Rank rank() {
        return Rank.WORKLOADS;
    }

    /** These come along, and it is held back if one of them does not. */
    default List<Subject> needs(Candidate candidate) {
        return List.of();
    }

    /** These come along, but without them it would only wait. */
    default List<Subject> brings(Candidate candidate) {
        return List.of();
    }

    /** It is held back if an object of one of these built-in kinds does not come back to its namespace. */
    default List<String> awaits() {
        return List.of();
    }

    /** Whether a webhook that does not answer may start to once this is back. */
    default boolean mayServeWebhooks() {
        return false;
    }

    // When it is left out, and what is said.

    /** Whether the kind only describes a moment that has passed. */
    default boolean isOfTheMoment() {
        return false;
    }

    /** Why nobody would miss it. It is put back all the same if it is named, or if another object needs it. */
    default Optional<String> reasonToSkip(Subject subject, JsonNode stored, Past past) {
        return Optional.empty();
    }

    default WhenControlled whenControlled() {
        return WhenControlled.LEAVE_UNLESS_NAMED;
    }

    default Ruling onCreating(Candidate candidate) {
        return Ruling.write();
    }

    default Ruling onOverwriting(Candidate candidate, JsonNode live) {
        return Ruling.write();
    }

    /** For one that is there and stays. A write is its {@link #preparation} alone, and a hold says that being there is not enough. */
    default Optional<Ruling> onFinding(Candidate candidate, JsonNode live) {
        return Optional.empty();
    }

    // How it is cleaned.

    /** Takes out what belonged to its former life. A live object gets the same before the two are compared. */
    default void clean(ObjectNode object) {}

    /** Takes out what only one object can have, for a copy that is to run beside it. */
    default void detach(ObjectNode object) {}

    /** Fits a clean copy to today's cluster, before it is created. */
    default void adapt(Candidate candidate, ObjectNode object) {}

    /** Carries over what the server lets nobody change, or would assign anew, before a live object is overwritten. */
    default void keep(JsonNode live, ObjectNode object) {}

    default boolean takesOwners() {
        return true;
    }

    /** Whether {@code --with-status} applies. */
    default boolean takesStatus() {
        return false;
    }

    // How it is written.

    /** A change to another object that has to come first. It is not made for an object that the server would refuse. */
    default Optional<Runnable> preparation(Candidate candidate) {
        return Optional.empty();
    }

    /** Lesser forms of an object that the server has refused, best first. */
    default Stream<ObjectNode> fallbacks(Candidate candidate, ObjectNode object, ObjectApi.Answer.Refused refusal) {
        return Stream.empty();
    }

    /** Whether one that has turned up since the plan is nobody's work, and so may be overwritten. */
    default boolean isPlaceholder(Subject subject, JsonNode live) {
        return false;
    }

    /** Returns once what depends on it can be made. */
    default void awaitReady(Candidate candidate) {}
}
