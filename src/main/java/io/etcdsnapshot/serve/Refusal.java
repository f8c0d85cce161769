package io.etcdsnapshot.serve;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.text.Json;

/** An answer that is a Status, whose message kubectl prints. */
final class Refusal extends RuntimeException {
    private final int code;
    private final String reason;

    private Refusal(int code, String reason, String message) {
        super(message, null, false, false);
        this.code = code;
        this.reason = reason;
    }

    static Refusal badRequest(String message) {
        return new Refusal(400, "BadRequest", message);
    }

    static Refusal unauthorized() {
        return new Refusal(401, "Unauthorized", "Unauthorized");
    }

    static Refusal forbidden(String message) {
        return new Refusal(403, "Forbidden", message);
    }

    static Refusal notFound(String message) {
        return new Refusal(404, "NotFound", message);
    }

    static Refusal unknownPath() {
        return notFound("the server could not find the requested resource");
    }

    static Refusal readOnly() {
        return new Refusal(
                405,
                "MethodNotAllowed",
                "this is a snapshot, which cannot be changed; `etcd-snapshot recover` puts its objects back into the cluster");
    }

    static Refusal notAcceptable() {
        return new Refusal(406, "NotAcceptable", "a snapshot is served only as application/json");
    }

    static Refusal gone(String message) {
        return new Refusal(410, "Expired", message);
    }

    static Refusal tooLarge() {
        return new Refusal(413, "RequestEntityTooLarge", "the request is too large");
    }

    static Refusal busy() {
        return new Refusal(429, "TooManyRequests", "too many requests are under way; try again");
    }

    static Refusal failed(String message) {
        return new Refusal(500, "InternalError", message);
    }

    int code() {
        return code;
    }

    JsonNode status() {
        ObjectNode status = Json.object().put("kind", "Status").put("apiVersion", "v1");
        status.putObject("metadata");
        return status.put("status", "Failure")
                .put("message", getMessage())
                .put("reason", reason)
                .put("code", code);
    }
}
