package io.etcdsnapshot.snapshot;

import java.util.List;
import java.util.regex.Pattern;

/** A member of the etcd cluster. One that was added and has not started yet has an empty name. */
public record Member(long id, String name, List<String> peerUrls) {
    private static final Pattern SUFFIX = Pattern.compile("-\\p{XDigit}{8}$");

    /** k3s and RKE2 name a member {@code <host>-<8 hex>}. An old fault left some with an empty host part. */
    public static String hostPart(String memberName) {
        return SUFFIX.matcher(memberName).replaceFirst("");
    }
}
