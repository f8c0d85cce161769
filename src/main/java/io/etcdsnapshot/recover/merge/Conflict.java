package io.etcdsnapshot.recover.merge;

import com.fasterxml.jackson.databind.JsonNode;

/** A field that has been changed again since the window. A value that is not set is a missing node. */
public record Conflict(Field field, JsonNode before, JsonNode after, JsonNode live) {}
