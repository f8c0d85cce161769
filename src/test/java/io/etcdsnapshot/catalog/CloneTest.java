package io.etcdsnapshot.catalog;

import static io.etcdsnapshot.testbed.Workbench.keeping;
import static io.etcdsnapshot.testbed.Workbench.under;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Workbench;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two etcds that look alike, because one was restored from the other or was set up like it. */
class CloneTest {
    private final Workbench bench = new Workbench();

    private String saved(String node, int hoursAgo) {
        return saved("a", node, node, hoursAgo);
    }

    private String saved(String series, String node, String etcd, int hoursAgo) {
        String name = Workbench.hoursAgo(hoursAgo).replace("a-n1", series + "-" + node);
        byte[] content = new BoltFile().ofCluster("ours").snapshot();
        var member = new Member((node + etcd).hashCode(), node, List.of("https://" + node + ".test:2380"));
        var cluster = new ClusterId.Kubernetes("ours", new EtcdIdentity(etcd, List.of(member), 0, "a"));
        var origin = new Origin("k3s", node, cluster, TestNode.TOKEN_HASH);
        bench.s3.plant(
                name,
                content,
                new Summary(
                        origin,
                        "",
                        "3.5.16",
                        Optional.of(new Summary.State(2, 1)),
                        true,
                        true,
                        Samples.fingerprint(content, content),
                        List.of()));
        return name;
    }

    private void keepOne() {
        bench.prune(under(keeping(1), List.of(bench.s3))).run(false);
    }

    @Test
    void oneThatRunsBesideOursIsAnotherCluster() {
        List<String> names = List.of(saved("n1", 4), saved("staging", 3), saved("n1", 2), saved("staging", 1));

        try (OpenSnapshot latest =
                bench.opener().toRestore("latest", SnapshotFilter.ANY.forRestore(), bench.directory)) {
            assertThat(latest.name()).isEqualTo(names.get(2));
        }
        assertThat(bench.reports.warnings("a clone of this cluster")).hasSize(1);
        keepOne();
        assertThat(bench.s3.names()).hasSameElementsAs(names.subList(1, 4));
    }

    @Test
    void oneThatHasStoppedKeepsItsCopiesHoweverOftenOursIsPruned() {
        var kept = new ArrayList<>(List.of(saved("prod", 12), saved("n1", 11), saved("prod", 10)));

        kept.add(goOnSaving("n1"));

        assertThat(bench.s3.names()).hasSameElementsAs(kept);
    }

    /** Returns the last name. */
    private String goOnSaving(String etcd) {
        for (int hoursAgo = 9; hoursAgo > 5; hoursAgo--) {
            saved("a", "n1", etcd, hoursAgo);
            keepOne();
        }
        return Workbench.hoursAgo(6);
    }

    @ParameterizedTest
    @ValueSource(strings = {"early-in-the-alphabet", "prod"})
    void soDoesOneWhoseLastSaveWasInTheSameSecondAsOneOfOurs(String other) {
        var kept = new ArrayList<>(List.of(saved(other, 12), saved(other, 10), saved("n1", 10)));

        kept.add(goOnSaving("n1"));

        assertThat(bench.s3.names()).hasSameElementsAs(kept);
    }

    @Test
    void aRestoreOfOursDoesNotMakeItForgetTheOther() {
        var kept = new ArrayList<>(List.of(saved("prod", 12), saved("n1", 11), saved("prod", 10)));

        kept.add(goOnSaving("refreshed"));

        assertThat(bench.s3.names()).hasSameElementsAs(kept);
    }

    @Test
    void norDoesAMoveOfOursToThisNode() {
        var kept = new ArrayList<>(List.of(saved("prod", 12), saved("staging", 11), saved("prod", 10)));

        kept.add(goOnSaving("moved"));

        assertThat(bench.s3.names()).hasSameElementsAs(kept);
    }

    @Test
    void oneThatSavedOnlyBetweenTwoOfOursIsRememberedByBoth() {
        var kept = new ArrayList<>(List.of(saved("n1", 14), saved("prod", 13), saved("n1", 12)));
        saved("n1", 11);
        keepOne();

        kept.add(goOnSaving("refreshed"));

        assertThat(bench.s3.names()).hasSameElementsAs(kept);
    }

    @Test
    void aNodeThatOursHasLivedOnInBetweenIsNoClone() {
        saved("n1", 12);
        saved("spare", 11);

        String last = goOnSaving("back");

        assertThat(bench.s3.names()).containsExactly(last);
    }

    @Test
    void theOtherMembersOfOursBeforeItsRestoreAreNoClone() {
        saved("a", "n1", "ha", 12);
        saved("a", "n2", "ha", 11);
        saved("a", "n2", "ha", 10);

        String last = goOnSaving("restored");

        assertThat(bench.s3.names()).containsExactly(last);
    }

    @Test
    void oneThatShowsOnlyInAnotherSeriesKeepsItsCopiesToo() {
        var kept = new ArrayList<>(List.of(saved("prod", 12), saved("n1", 11), saved("b", "prod", "prod", 10)));

        kept.add(goOnSaving("n1"));

        assertThat(bench.s3.names()).hasSameElementsAs(kept);
    }

    @Test
    void aNewMachineDoesNotGuessWhichOfTheTwoToRestore() {
        List<String> names = List.of(saved("prod", 4), saved("staging", 3), saved("prod", 2), saved("staging", 1));

        assertThatThrownBy(() -> bench.opener().toRestore("latest", SnapshotFilter.ANY.forRestore(), bench.directory))
                .hasMessageContainingAll("a cluster and of its clone", names.get(2), names.get(3));
        try (OpenSnapshot named =
                bench.opener().toRestore(names.get(2), SnapshotFilter.ANY.forRestore(), bench.directory)) {
            assertThat(named.name()).isEqualTo(names.get(2));
        }
    }

    @Test
    void theSameManifestAtAnotherSiteIsNoEarlierSelf() {
        List<Member> members = List.of(
                new Member(1, "a", List.of("http://etcd-0:2380")), new Member(2, "b", List.of("http://etcd-1:2380")));
        Function<String, Origin> at =
                node -> new Origin("etcd", node, new ClusterId.Plain(new EtcdIdentity("e", members, 2379, node)), "");
        byte[] content = new BoltFile().snapshot();
        bench.s3.plant("a-there-1", content, Samples.summary(content, at.apply("there")));
        bench.s3.plant("a-here-2", content, Samples.summary(content, at.apply("here")));
        List<StoredCopy> copies = bench.run().catalog.in(bench.s3);

        assertThat(copies)
                .map(Lineage.around(at.apply("here"), copies, Set::of)::ownerOf)
                .containsExactly(Ownership.UNKNOWN, Ownership.OURS);
    }

    @Test
    void oneThatOursHasReplacedAgesOut() {
        List<String> names = List.of(saved("old", 3), saved("old", 2), saved("n1", 1));

        keepOne();

        assertThat(bench.s3.names()).containsExactly(names.getLast());
    }
}
