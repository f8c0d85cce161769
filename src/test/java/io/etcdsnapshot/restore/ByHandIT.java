package io.etcdsnapshot.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.testbed.Programs;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The etcdutl commands that we print, run as they are. */
class ByHandIT {
    private final Scene scene =
            new Scene().snapshotOf(Scene.three().withKeys(10).row("meta", "term".getBytes(UTF_8), new byte[8]));

    private JsonNode download() {
        return scene.machine
                .run("download", scene.snapshot, "--to", Programs.newDirectory(), "--data-dir", scene.data, "-o=json")
                .succeeded()
                .json();
    }

    private static Contents run(JsonNode command) {
        Path data = Programs.newDirectory().resolve("restored");
        Programs.run("sh", "-c", command.asText() + " --data-dir=" + data).succeeded();
        return Scene.contentsOf(data.resolve("member/snap/db"));
    }

    @Test
    void threeNodesMakeOneClusterWithTheRevisionRaised() {
        scene.underKubeadm("cp3", "https://192.0.2.3:2380,https://198.51.100.3:2380");
        JsonNode printed = download();

        List<Contents> members = Stream.of("/restoreCommand", "/otherMembers/0/command", "/otherMembers/1/command")
                .map(at -> run(printed.at(at)))
                .toList();

        assertThat(members).containsOnly(members.getFirst());
        assertThat(members.getFirst().members())
                .hasSize(3)
                .flatMap(Member::peerUrls)
                .hasSize(4);
        assertThat(members.getFirst().compacted()).isEqualTo(1_000_000_011L);
    }

    @Test
    void whereNothingTellsWhichMemberThisIsEtcdutlRefuses() {
        JsonNode printed = scene.machine
                .run("download", scene.snapshot, "--to", Programs.newDirectory(), "--node-name=stranger", "-o=json")
                .succeeded()
                .json();

        assertThat(Programs.run(
                                "sh",
                                "-c",
                                printed.path("restoreCommand").asText() + " --data-dir="
                                        + Programs.newDirectory().resolve("a"))
                        .exit())
                .isNotZero();
        assertThat(printed.path("otherMembers").findValuesAsText("name")).containsExactly("cp1", "cp2", "cp3");
    }

    @Test
    void aFileThatWasPreparedForAnUnknownEtcdRestores() {
        JsonNode printed = scene.restore("--member=cp2", "--etcd-version=3.9", "-o=json")
                .exited(3)
                .json();

        Contents restored = run(printed.path("restoreCommand"));

        assertThat(List.of(restored.keys(), restored.revision())).containsExactly(10L, 1_000_000_011L);
    }
}
