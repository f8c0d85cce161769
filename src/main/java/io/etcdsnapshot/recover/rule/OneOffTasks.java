package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.kube.object.Kind;
import java.util.List;
import java.util.regex.Pattern;

/** Tells the objects that stand for work to be done once. Operators share no convention for that, only habits. */
public final class OneOffTasks {
    static final String FINISHED = "it had finished, and would run again";
    static final String MAY_HAVE_FINISHED = "it may have finished since, and would run again";

    private static final Pattern TASK = Pattern.compile(
            "(?!.*(Schedul|Cron|Recurring|Scaled|Template|SessionJob))"
                    + ".*(Backup|Restore|Recovery|Snapshot|Job|Run|Workflow|Migration|Operation|OpsRequest|.Task|Upgrade|SparkApplication|(Backup|Restore)(Session|Request))");
    private static final Pattern ENDED = Pattern.compile(
            "completed?|succeeded|success(ful)?|(partially)?failed|finished|done", Pattern.CASE_INSENSITIVE);
    private static final List<String> STAGES = List.of("phase", "state", "status", "result");
    private static final List<String> END_TIMES = List.of(
            "completionTime",
            "completionTimestamp",
            "completedAt",
            "finishedAt",
            "stoppedAt",
            "endTime",
            "terminationTime");

    private static final List<String> START_TIMES = List.of("startTime", "startTimestamp", "startedAt");

    /** Whether its status is like that of a task, whatever its kind is called. */
    static boolean hasRun(JsonNode object) {
        return hasFinished(object) || START_TIMES.stream().anyMatch(object.path("status")::hasNonNull);
    }

    /** By its name alone. */
    public static boolean isTask(Kind kind) {
        return TASK.matcher(kind.name()).matches();
    }

    static boolean hasFinished(JsonNode object) {
        JsonNode status = object.path("status");
        return END_TIMES.stream().anyMatch(status::hasNonNull)
                || STAGES.stream().map(status::path).anyMatch(OneOffTasks::isAnEnd)
                || status.path("conditions").valueStream().anyMatch(OneOffTasks::hasEnded);
    }

    private static boolean hasEnded(JsonNode condition) {
        return isAnEnd(condition.path("type"))
                && condition.path("status").asText().equals("True");
    }

    private static boolean isAnEnd(JsonNode word) {
        return ENDED.matcher(word.asText()).matches();
    }

    /** For a task that has not been skipped as finished, or has been named. */
    static Ruling rulingOn(Candidate candidate) {
        return Ruling.unlessNamed(candidate, hasFinished(candidate.object()) ? FINISHED : MAY_HAVE_FINISHED);
    }

    private OneOffTasks() {}
}
