package io.etcdsnapshot.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.distribution.KubeadmManifest;
import io.etcdsnapshot.snapshot.Member;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class InitialClusterTest {
    private static final List<Member> THREE = List.of(
            new Member(1, "a", List.of("https://a:2380")),
            new Member(2, "b", List.of("https://b:2380", "https://b2:2380")),
            new Member(3, "c", List.of("https://c:2380")));
    private static final InitialCluster.Choice SINGLE =
            new InitialCluster.Choice(Optional.empty(), true, Optional.empty());

    private static Optional<KubeadmManifest.Identity> pod(String name, String... urls) {
        return Optional.of(new KubeadmManifest.Identity(name, List.of(urls), true));
    }

    private static InitialCluster.Choice member(String name) {
        return new InitialCluster.Choice(Optional.of(name), false, Optional.empty());
    }

    @Test
    void theSnapshotsMembersStayWithEveryUrl() {
        InitialCluster initialCluster =
                InitialCluster.of(THREE, pod("b", "https://b:2380", "https://b2:2380"), InitialCluster.Choice.NONE);

        assertThat(initialCluster.others()).containsExactly("a", "c");
        assertThat(initialCluster.initialCluster())
                .isEqualTo("a=https://a:2380,b=https://b2:2380,b=https://b:2380,c=https://c:2380");
    }

    @Test
    void aMemberWithNoNameGoesByItsAddress() {
        var joined = List.of(THREE.getFirst(), new Member(2, "", List.of("https://192.0.2.2:2380")));

        assertThat(InitialCluster.of(joined, pod("a", "https://a:2380"), InitialCluster.Choice.NONE)
                        .others())
                .containsExactly("192.0.2.2:2380");
        assertThat(InitialCluster.of(joined, pod("b", "https://192.0.2.2:2380"), member("b"))
                        .others())
                .containsExactly("a");
        assertThat(InitialCluster.of(joined, pod("a", "https://a:2380"), SINGLE).lacking(joined))
                .containsExactly("192.0.2.2:2380");
    }

    @Test
    void aRenamedNodeIsKnownByItsAddress() {
        assertThat(InitialCluster.of(THREE, pod("new", "https://c:2380"), InitialCluster.Choice.NONE)
                        .self())
                .isEqualTo("c");
    }

    @Test
    void aNodeNeverPassesForAMemberAtAnotherAddress() {
        assertThatThrownBy(() -> InitialCluster.of(THREE, pod("a", "https://a:2380"), member("c")))
                .hasMessageContaining("this node's manifest gives https://a:2380");
        assertThatThrownBy(() -> InitialCluster.of(THREE, pod("a", "https://moved:2380"), InitialCluster.Choice.NONE))
                .hasMessageContaining("--initial-cluster");
    }

    @Test
    void aStrangerMakesNoClusterOfItsOwnUnlessItIsTold() {
        var stranger = pod("x", "https://x:2380");

        assertThatThrownBy(() -> InitialCluster.of(THREE.subList(0, 1), stranger, InitialCluster.Choice.NONE))
                .hasMessageContaining("--single-member");
        assertThat(InitialCluster.of(THREE, stranger, SINGLE).initialCluster()).isEqualTo("x=https://x:2380");
    }

    @Test
    void theOperatorsListOverridesTheSnapshots() {
        var listed = new InitialCluster.Choice(Optional.empty(), false, Optional.of("x=http://[2001:db8::1]:2380"));

        assertThat(InitialCluster.of(THREE, Optional.empty(), listed).self()).isEqualTo("x");
        assertThat(InitialCluster.of(
                                THREE,
                                Optional.empty(),
                                new InitialCluster.Choice(Optional.of("c"), true, Optional.empty()))
                        .initialCluster())
                .isEqualTo("c=https://c:2380");
    }

    /** etcd 3.4's own restore leaves the old members' rows beside the new. */
    @Test
    void aMemberThatIsListedTwiceCountsOnceUnlessTheTwoDisagree() {
        var again = new Member(9, "a", List.of("https://a:2380"));
        var moved = new Member(9, "a", List.of("https://moved:2380"));

        assertThat(InitialCluster.of(List.of(THREE.getFirst(), again), Optional.empty(), InitialCluster.Choice.NONE)
                        .others())
                .isEmpty();
        assertThatThrownBy(() -> InitialCluster.of(List.of(THREE.getFirst(), moved), Optional.empty(), member("a")))
                .hasMessageContaining("two members named a");
    }
}
