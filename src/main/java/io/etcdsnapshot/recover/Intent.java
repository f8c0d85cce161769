package io.etcdsnapshot.recover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.recover.merge.Conflict;
import java.util.List;

/** What a revert would make of an object that is there. */
public sealed interface Intent {
    /** The fields in which the object has been changed again since the window. */
    List<Conflict> conflicts();

    record Stay(List<Conflict> conflicts) implements Intent {}

    /** The live object is as it was when the plan was made. */
    record Amend(JsonNode live, ObjectNode wanted, List<Conflict> conflicts) implements Intent {}

    /** As above. It is in the way if it has taken something that another object is to get back. */
    record Delete(JsonNode live, List<Conflict> conflicts, boolean isInTheWay) implements Intent {}
}
