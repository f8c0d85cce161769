package io.etcdsnapshot.drill;

import io.etcdsnapshot.inspect.Census;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.Undecodable.Reason;
import io.etcdsnapshot.text.Text;
import java.util.List;

/** The verdict of a drill on a snapshot's objects. Only what no API server could read either is a failure. */
record ObjectCheck(DrillResult.Result result, String detail) {
    static final String STAGE = "objects";

    /** Keys that are known not to fit have failed the drill already. */
    static ObjectCheck of(Census census, boolean keysFit) {
        List<Reading.Unreadable> unreadable = census.gaps().unreadable();
        List<Reading.Unreadable> bad = unreadable.stream()
                .filter(value -> value.reason() == Reason.DAMAGED
                        || (value.reason() == Reason.NO_KEY && census.hadKeys() && keysFit))
                .toList();
        if (!bad.isEmpty()) {
            return new ObjectCheck(DrillResult.Result.FAILED, describe(bad));
        }
        var detail = new StringBuilder("decoded " + Text.count(census.objects(), "object"));
        if (census.decrypted() > 0) {
            detail.append(", and decrypted ").append(census.decrypted()).append(" of them");
        }
        census.gaps().omissions().stream()
                .findFirst()
                .ifPresent(omission -> detail.append("; ")
                        .append(omission.first())
                        .append(" has ")
                        .append(omission.fields()));
        return unreadable.isEmpty()
                ? new ObjectCheck(DrillResult.Result.OK, detail.toString())
                : new ObjectCheck(DrillResult.Result.SKIPPED, detail + "; " + describe(unreadable));
    }

    private static String describe(List<Reading.Unreadable> values) {
        return values.getFirst().failure().problem()
                + (values.size() == 1
                        ? ""
                        : "; nor can " + (values.size() - 1)
                                + " more, which `etcd-snapshot get SNAPSHOT all -A -o name` names");
    }
}
