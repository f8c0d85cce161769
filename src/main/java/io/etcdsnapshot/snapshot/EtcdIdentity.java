package io.etcdsnapshot.snapshot;

import static java.util.function.Predicate.not;

import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What tells one etcd cluster from another, whatever it holds. What is unknown is empty or 0.
 *
 * @param id etcd's own for the cluster, in hex. It comes from the peer URLs, and a restore changes it.
 * @param members of a summary of release 2, only the id of the one that sent the snapshot
 * @param clientPort at which it was reached, unless it is the one etcd of a distribution
 * @param anchor the digest of a row that lasts, and so is the same in all the snapshots of one history
 * @param site a digest of the machine that saved it and of the host that it asked, where its ids may be any machine's
 */
public record EtcdIdentity(String id, List<Member> members, int clientPort, String anchor, String site) {
    public static final EtcdIdentity UNKNOWN = new EtcdIdentity("", List.of(), 0, "");

    /** What etcd takes when it is told nothing, so that any two may share it. */
    private static final String DEFAULT_NAME = "default";

    private static final Pattern DEFAULT_URL =
            Pattern.compile("https?://(localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0):2380");
    private static final long DEFAULT_MEMBER = 0x8e9e05c52164694dL;

    /** Addresses that mean another machine wherever they are used, such as those of Compose and of Kubernetes' Services. */
    private static final Pattern LOCAL_URL = Pattern.compile(
            "\\w+://(127\\.[.\\d]+|0\\.0\\.0\\.0|\\[::1?]|[\\w-]+|[^:]+\\.svc(\\.cluster\\.local)?)(:\\d+)?");

    public EtcdIdentity(String id, List<Member> members, int clientPort, String anchor) {
        this(id, members, clientPort, anchor, "");
    }

    /** With what the pages of a snapshot add. etcd 3.5 never updates a member there, so what it has told itself counts for more. */
    public EtcdIdentity with(List<Member> inPages, String theirAnchor) {
        return new EtcdIdentity(
                id, inPages.isEmpty() || isComplete() ? members : inPages, clientPort, theirAnchor, site);
    }

    public EtcdIdentity withoutPort() {
        return new EtcdIdentity(id, members, 0, anchor, site);
    }

    public EtcdIdentity savedAt(Supplier<String> here) {
        return site.isEmpty() && members.size() == 1 && hasIdsOfAnyMachine()
                ? new EtcdIdentity(id, members, clientPort, anchor, here.get())
                : this;
    }

    boolean hasOtherSiteThan(EtcdIdentity other) {
        return !site.isEmpty() && !other.site.isEmpty() && !site.equals(other.site);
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

    /** Members at addresses such as localhost have the same ids wherever they are set up alike. */
    public boolean hasIdsOfAnyMachine() {
        return isComplete()
                ? peerUrls().allMatch(LOCAL_URL.asMatchPredicate())
                : members.stream().anyMatch(member -> member.id() == DEFAULT_MEMBER);
    }

    /** A port that is not known is 0, and may be any. */
    public static boolean mayBeOnePort(int one, int other) {
        return one == 0 || other == 0 || one == other;
    }

    /** Whether the two could run side by side on one machine. */
    public boolean hasOtherPortsThan(EtcdIdentity other) {
        if (clientPort == 0 && other.clientPort == 0) {
            return false;
        }
        return !mayBeOnePort(clientPort, other.clientPort)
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
