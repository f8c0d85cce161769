package io.etcdsnapshot.restore;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.KubeadmManifest;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.text.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The members of the restored cluster, and which of them this node is.
 *
 * @param peerUrls by name
 */
public record InitialCluster(SortedMap<String, List<String>> peerUrls, String self) {
    private static final Pattern URL = Pattern.compile("(https?|unixs?)://(\\[[\\p{XDigit}:.]+]|[\\w.-]+):\\d{1,5}");
    private static final String OVERRIDE =
            "use --single-member for a cluster of this node alone, or list the members with --initial-cluster";

    /** What the operator has said. */
    public record Choice(Optional<String> member, boolean single, Optional<String> initialCluster) {
        public static final Choice NONE = new Choice(Optional.empty(), false, Optional.empty());

        /** Refuses a mistake in the list, before any snapshot is fetched. */
        public Choice {
            if (single && initialCluster.isPresent()) {
                throw Failure.usage(
                        "--single-member and --initial-cluster each name the members", "leave one of them out");
            }
            initialCluster.ifPresent(InitialCluster::parse);
        }

        /** The members that were listed, or else the snapshot's. */
        SortedMap<String, List<String>> among(List<Member> stored) {
            return initialCluster.map(InitialCluster::parse).orElseGet(() -> named(stored));
        }
    }

    /** The {@code pod} is what kubeadm's manifest says this node is. */
    public static InitialCluster of(List<Member> stored, Optional<KubeadmManifest.Identity> pod, Choice choice) {
        Optional<KubeadmManifest.Identity> known = pod.filter(KubeadmManifest.Identity::known);
        if (choice.single()
                && known.isPresent()
                && choice.member().stream().allMatch(known.get().name()::equals)) {
            return alone(known.get());
        }
        SortedMap<String, List<String>> all = choice.among(stored);
        String self = choice.member()
                .map(name -> known.filter(identity -> identity.name().equals(name))
                        .map(identity -> nameIn(all, identity))
                        .orElse(name))
                .or(() -> pod.map(identity -> nameIn(all, identity)))
                .orElseGet(() -> onlyOne(all));
        List<String> urls = all.get(self);
        if (urls == null) {
            throw Failure.usage(
                    self + " is not among the members, which are " + names(all),
                    pod.isPresent() ? OVERRIDE : "check --member, or list the members with --initial-cluster");
        } else if (known.isPresent() && !sorted(known.get().peerUrls()).equals(urls)) {
            if (all.size() == 1 && choice.initialCluster().isEmpty()) {
                // With the old address in it, the member would run, but no other could ever join it.
                return alone(known.get());
            }
            throw Failure.usage(
                    "member " + self + " has the peer URL " + String.join(",", urls)
                            + ", but this node's manifest gives "
                            + String.join(",", known.get().peerUrls()),
                    OVERRIDE);
        }
        return new InitialCluster(choice.single() ? new TreeMap<>(Map.of(self, urls)) : all, self);
    }

    static InitialCluster alone(KubeadmManifest.Identity pod) {
        return new InitialCluster(new TreeMap<>(Map.of(pod.name(), sorted(pod.peerUrls()))), pod.name());
    }

    /** etcd 3.5 never stores the name of a member that joined a running cluster, so such a one goes by its address. */
    static SortedMap<String, List<String>> named(List<Member> stored) {
        var all = new TreeMap<String, List<String>>();
        for (Member member : stored) {
            List<String> urls = sorted(member.peerUrls());
            if (!all.computeIfAbsent(nameOf(member), _ -> urls).equals(urls)) {
                throw Failure.usage(
                        "the snapshot has two members named " + nameOf(member),
                        "list the members with --initial-cluster");
            }
        }
        return distinct(all, "the snapshot", "list the members with --initial-cluster");
    }

    static String nameOf(Member member) {
        return member.name().isEmpty() && !member.peerUrls().isEmpty()
                ? sorted(member.peerUrls()).getFirst().replaceFirst(".*://", "")
                : member.name();
    }

    boolean isNamedBy(List<Member> stored) {
        return Attempt.of(() -> named(stored)).value().equals(Optional.of(peerUrls));
    }

    /** The names of those that are not in this roster, by their name or by their address. */
    List<String> lacking(List<Member> members) {
        return members.stream()
                .filter(this::lacks)
                .map(InitialCluster::nameOf)
                .distinct()
                .toList();
    }

    boolean lacks(Member member) {
        return !peerUrls.containsKey(nameOf(member)) && !peerUrls.containsValue(sorted(member.peerUrls()));
    }

    private static SortedMap<String, List<String>> parse(String list) {
        var all = new TreeMap<String, List<String>>();
        for (String entry : Text.commaSeparated(list)) {
            String[] parts = entry.split("=", 2);
            if (parts.length < 2 || parts[0].isEmpty() || !URL.matcher(parts[1]).matches()) {
                throw Failure.usage(
                        "\"" + entry + "\" in --initial-cluster is no name and peer URL",
                        "write it as in cp1=https://192.0.2.10:2380");
            }
            all.merge(
                    parts[0],
                    List.of(parts[1]),
                    (some, more) ->
                            sorted(Stream.concat(some.stream(), more.stream()).toList()));
        }
        return distinct(all, "--initial-cluster", "give each member an address of its own");
    }

    private static SortedMap<String, List<String>> distinct(
            SortedMap<String, List<String>> all, String source, String advice) {
        var seen = new HashSet<String>();
        for (String url : all.values().stream().flatMap(List::stream).toList()) {
            if (!seen.add(url)) {
                throw Failure.usage(source + " has the peer URL " + url + " twice", advice);
            }
        }
        return all;
    }

    private static String nameIn(Map<String, List<String>> all, KubeadmManifest.Identity pod) {
        return all.entrySet().stream()
                .filter(member -> member.getValue().equals(sorted(pod.peerUrls())))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(pod.name());
    }

    private static String onlyOne(SortedMap<String, List<String>> all) {
        if (all.size() != 1) {
            throw all.isEmpty()
                    ? Failure.usage("the snapshot names no members", "list them with --initial-cluster")
                    : Failure.usage("nothing tells which member this node is: " + names(all), "name it with --member");
        }
        return all.firstKey();
    }

    private static String names(Map<String, ?> all) {
        return all.isEmpty() ? "none" : String.join(", ", all.keySet());
    }

    private static List<String> sorted(List<String> urls) {
        return urls.stream().sorted().toList();
    }

    public List<String> others() {
        return peerUrls.keySet().stream().filter(not(self::equals)).toList();
    }

    InitialCluster as(String member) {
        return new InitialCluster(peerUrls, member);
    }

    /** As etcd's {@code --initial-cluster} takes it, with a member's name before each of its URLs. */
    public String initialCluster() {
        return peerUrls.entrySet().stream()
                .flatMap(member -> member.getValue().stream().map(url -> member.getKey() + "=" + url))
                .collect(joining(","));
    }

    List<String> etcdutlFlags() {
        return List.of(
                "--name=" + self,
                "--initial-advertise-peer-urls="
                        + String.join(",", peerUrls.getOrDefault(self, List.of("<its peer URLs>"))),
                "--initial-cluster=" + initialCluster());
    }
}
