package io.etcdsnapshot.catalog;

import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.store.blob.Archived;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One cluster, with what its copies add to the picture of it: its other nodes, and the etcds that it has lived in. */
public final class Lineage {
    /** For when nothing tells any copies apart, or nobody has asked to. */
    public static final Lineage ANY = new Lineage(List.of(Origin.UNKNOWN), Instant.MAX, Clones.NONE, Set::of);

    /** The first is the one that it was built around. */
    private final List<Origin> forms;

    /** When its etcd, as it is now, was first saved. */
    private final Instant since;

    private final Clones clones;
    private final Supplier<Set<String>> otherNodes;

    private Lineage(List<Origin> forms, Instant since, Clones clones, Supplier<Set<String>> otherNodes) {
        this.forms = forms;
        this.since = since;
        this.clones = clones;
        this.otherNodes = otherNodes;
    }

    /** @param otherNodes those that are known to be of it, though they may have stored nothing */
    static Lineage around(Origin given, List<StoredCopy> seen, Supplier<Set<String>> otherNodes) {
        // A uid that was out of reach this time may have been known at another.
        Origin seed = given.withCluster(seen.stream()
                .map(copy -> copy.originIfTold().cluster())
                .filter(known -> given.cluster() instanceof ClusterId.Encrypted
                        && known.uid().isPresent()
                        && known.etcd().sharesAnchor(given.etcd()))
                .findFirst()
                .orElse(given.cluster())
                .in(given.etcd()));
        List<StoredCopy> same = seen.stream()
                .filter(copy -> isUnchanged(seed, copy.originIfTold()))
                .toList();
        // One copy from before a restore at a new address shows the old one, and with it all that were taken there.
        Stream<Origin> former = seen.stream()
                .map(StoredCopy::originIfTold)
                .filter(other -> !seed.cluster().isKubernetes()
                        && other.sharesNode(seed)
                        && other.etcd().sharesAnchor(seed.etcd())
                        && Ownership.of(seed, other) == Ownership.OURS);
        Stream<Origin> others = Stream.concat(same.stream().map(StoredCopy::originIfTold), former)
                .map(other ->
                        seed.onNode(other.node()).withCluster(seed.cluster().in(other.etcd())));
        return new Lineage(
                Stream.concat(Stream.of(seed), others).distinct().toList(),
                same.stream().map(StoredCopy::created).min(naturalOrder()).orElse(Instant.MAX),
                Clones.NONE,
                otherNodes);
    }

    /** With the copies of its {@link Clones} counted as another cluster's. */
    Lineage withoutClones(List<StoredCopy> newestFirst) {
        return new Lineage(forms, since, Clones.of(origin(), newestFirst), otherNodes);
    }

    public boolean hasClones() {
        return !clones.isEmpty();
    }

    /** The ids that tell it from its clones, if it has any. */
    public Optional<Set<String>> etcdsBesideClones() {
        return Optional.of(clones.ownEtcds()).filter(_ -> hasClones());
    }

    /** Those of these copies that must stay, to show that a clone has run beside it. */
    public Set<Copy> witnessesOfClones(List<StoredCopy> copies) {
        if (!hasClones()) {
            return Set.of();
        }
        return clones.witnessesAmong(copies.stream()
                        .filter(copy -> ownerOf(copy) == Ownership.OURS)
                        .toList())
                .map(StoredCopy::copy)
                .collect(toSet());
    }

    boolean isOfAClone(StoredCopy copy) {
        return clones.haveTaken(copy)
                && id().uid().equals(copy.originIfTold().cluster().uid());
    }

    /** One of which no copy is known. */
    public static Lineage called(String id) {
        return around(Origin.UNKNOWN.withCluster(ClusterId.of(id, EtcdIdentity.UNKNOWN)), List.of(), Set::of);
    }

    /** Whether a copy is of the very same cluster, and not of what a restore or a wipe has made of it. */
    private static boolean isUnchanged(Origin seed, Origin other) {
        return Ownership.of(seed, other) == Ownership.OURS
                && (seed.cluster().isKubernetes()
                        ? other.cluster().isKubernetes()
                        : seed.etcd().sharesId(other.etcd()));
    }

    public Origin origin() {
        return forms.getFirst();
    }

    public ClusterId id() {
        return origin().cluster();
    }

    public boolean isKnown() {
        return id().uid().isPresent() || id().etcd().hasAnId();
    }

    /** As {@code --cluster} takes it. */
    public String label() {
        return id().label().orElse(ClusterId.NONE);
    }

    /** Every label that its copies are known to have had. */
    public Set<String> labels() {
        return forms.stream().flatMap(form -> form.cluster().label().stream()).collect(toSet());
    }

    /** One that {@linkplain StoredCopy#hidesItsOrigin hides its origin} may be unknown only until it has been read. */
    public Ownership ownerOf(StoredCopy copy) {
        if (this == ANY) {
            return Ownership.OURS;
        } else if (isOfAClone(copy)) {
            return Ownership.FOREIGN;
        }
        Origin theirs = copy.originIfTold();
        // What another node held under the same name is for that node to claim: it may have left us for a cluster of
        // its own.
        if (forms.stream()
                        .anyMatch(form -> Ownership.of(form.sharesNode(origin()) ? form : form.onNode(""), theirs)
                                == Ownership.OURS)
                || (copy.created().isBefore(since) && wasRestoredFrom(theirs.cluster()))) {
            return Ownership.OURS;
        }
        Origin us = forms.stream()
                .filter(form -> form.etcd().isComplete())
                .findFirst()
                .orElse(origin());
        Ownership answer = Ownership.of(us.onNode(origin().node()), theirs);
        boolean toldAll = !copy.hidesItsOrigin()
                || copy.obstacle()
                        .filter(why -> Archived.caused(why)
                                || (copy.name().isEncrypted() && copy.summary().isPresent()))
                        .isPresent();
        return answer == Ownership.UNKNOWN && toldAll && bearsOurMark(copy, theirs) ? Ownership.OURS : answer;
    }

    /** Whether it is ours, or may prove to be once it has been read. */
    public boolean mayOwn(StoredCopy copy) {
        Ownership owner = ownerOf(copy);
        return owner == Ownership.OURS || (owner == Ownership.UNKNOWN && copy.hidesItsOrigin());
    }

    /** A restore of several members gives them new ids at their old addresses. */
    private boolean wasRestoredFrom(ClusterId other) {
        return !id().isKubernetes()
                && !other.isKubernetes()
                && other.etcd().members().size() > 1
                && id().etcd().sharesChosenPeerUrl(other.etcd())
                && (!other.etcd().hasIdsOfAnyMachine()
                        || forms.stream().anyMatch(form -> form.etcd().sharesAnchor(other.etcd())));
    }

    /** The last resort, where the copy or this node knows too little for any other. */
    private boolean bearsOurMark(StoredCopy copy, Origin theirs) {
        if (theirs.cluster().isKubernetes()) {
            return false;
        } else if (theirs.etcd().hasAnId()
                && forms.stream().anyMatch(form -> form.etcd().hasAnId())) {
            return !theirs.etcd().isComplete()
                    && forms.stream()
                            .anyMatch(form ->
                                    form.sharesNode(theirs) && form.etcd().sharesId(theirs.etcd()));
        }
        return (!theirs.etcd().hasAnId() || id().uid().isPresent())
                && nodes().anyMatch(node -> theirs.node().equals(node)
                        || (theirs.node().equals(copy.name().seriesAndNode())
                                && copy.name().seriesOn(node).isPresent()));
    }

    private Stream<String> nodes() {
        return Stream.concat(
                forms.stream().map(Origin::node), Stream.of(otherNodes).flatMap(nodes -> nodes.get().stream()));
    }
}
