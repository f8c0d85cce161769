package io.etcdsnapshot.snapshot;

import static java.util.function.Predicate.not;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What tells one etcd cluster from another, whatever it holds. What is unknown is empty or 0.
 *
 * @param id etcd's own for the cluster, in hex. It comes from the peer URLs, and a restore changes it.
 * @param members of a summary of release 2, only the id of the one that sent the snapshot
 * @param clientPort at which it was reached, unless it is the one etcd of a distribution
 * @param anchor the digest of a row that lasts, and so is the same in all the snapshots of one history
 */
public record EtcdIdentity(String id, List<Member> members, int clientPort, String anchor) {
    public static final EtcdIdentity UNKNOWN = new EtcdIdentity("", List.of(), 0, "");

    /** What etcd takes when it is told nothing, so that any two may share it. */
    private static final String DEFAULT_NAME = "default";

    private static final Pattern DEFAULT_URL =
            Pattern.compile("https?://(localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0):2380");
    private static final long DEFAULT_MEMBER = 0x8e9e05c52164694dL;

    private static final Pattern NO_MACHINES_URL =
            Pattern.compile("\\w+://(localhost|127\\.[.\\d]+|0\\.0\\.0\\.0|\\[::1?]|[a-z]+)(:\\d+)?");

    /** With what the pages of a snapshot add. */
    public EtcdIdentity with(List<Member> inPages, String theirAnchor) {
        return new EtcdIdentity(id, inPages.isEmpty() ? members : inPages, clientPort, theirAnchor);
    }

    public EtcdIdentity withoutPort() {
        return new EtcdIdentity(id, members, 0, anchor);
    }

    public boolean hasAnId() {
        return !id.isEmpty() || !members.isEmpty();
    }

    /** Whether it is known well enough to be recognised after a restore. */
    public boolean isComplete() {
        return peerUrls().findAny().isPresent();
    }

    public boolean sharesId(EtcdIdentity other) {
        return (!id.isEmpty() && id.equals(other.id))
                || overlap(
                        members.stream().map(Member::id), other.members.stream().map(Member::id));
    }

    public boolean sharesAnchor(EtcdIdentity other) {
        return !anchor.isEmpty() && anchor.equals(other.anchor);
    }

    public boolean sharesName(EtcdIdentity other) {
        return overlap(names(), other.names());
    }

    public boolean sharesChosenName(EtcdIdentity other) {
        return overlap(names().filter(not(DEFAULT_NAME::equals)), other.names());
    }

    boolean sharesPeerUrl(EtcdIdentity other) {
        return overlap(peerUrls(), other.peerUrls());
    }

    public boolean sharesChosenPeerUrl(EtcdIdentity other) {
        return overlap(peerUrls().filter(not(DEFAULT_URL.asMatchPredicate())), other.peerUrls());
    }

    /** A lone member at an address such as localhost has the same ids on every machine that is set up alike. */
    boolean hasIdsOfAnyMachine() {
        return members.size() == 1
                && (members.getFirst().id() == DEFAULT_MEMBER
                        || peerUrls().anyMatch(NO_MACHINES_URL.asMatchPredicate()));
    }

    /** Whether the two could run side by side on one machine. */
    public boolean hasOtherPortsThan(EtcdIdentity other) {
        if (clientPort == 0 && other.clientPort == 0) {
            return false;
        }
        return (clientPort != 0 && other.clientPort != 0 && clientPort != other.clientPort)
                || (isComplete() && other.isComplete() && !overlap(peerPorts(), other.peerPorts()));
    }

    private Stream<String> names() {
        return members.stream().map(Member::name).filter(not(String::isEmpty));
    }

    private Stream<String> peerUrls() {
        return members.stream().flatMap(member -> member.peerUrls().stream());
    }

    private Stream<String> peerPorts() {
        return peerUrls().map(url -> url.substring(url.lastIndexOf(':') + 1));
    }

    private static <T> boolean overlap(Stream<T> some, Stream<T> others) {
        return some.anyMatch(others.toList()::contains);
    }
}
