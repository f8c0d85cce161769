package io.etcdsnapshot.database;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What we read in a snapshot is what etcd's own tools say of it, and of the member that it came from. */
@Tag(EtcdServer.EVERY_VERSION)
class AgreementIT {
    @AutoClose
    private final EtcdServer etcd = EtcdServer.start("a");

    @Test
    void afterWritesDeletesCompactionAndDefragmentation() {
        assertAgreement();

        etcd.filledWith("/small/", 3000, 40).filledWith("/large/", 30, 9000).filledWith("/small/", 700, 90);
        assertAgreement();

        etcd.ctl("del", "--prefix", "/small/1").succeeded();
        long afterDeletes = etcd.revision();
        etcd.filledWith("/small/1", 20, 0).filledWith("/small/2", 20, 5);
        assertAgreement();

        etcd.ctl("compact", "--physical", afterDeletes).succeeded();
        assertAgreement();

        etcd.ctl("del", "--prefix", "/large/").succeeded();
        etcd.ctl("compact", "--physical", etcd.revision()).succeeded();
        etcd.put("/after", "the compaction");
        assertAgreement();

        etcd.ctl("defrag").succeeded();
        assertAgreement();
    }

    private void assertAgreement() {
        Path file = Programs.newDirectory().resolve("db");
        etcd.ctl("snapshot", "save", file).succeeded();
        // On etcd 3.5 this runs etcdutl's code, and 3.4 has no etcdutl.
        JsonNode status =
                etcd.ctl("snapshot", "status", file, "-w", "json").succeeded().json();
        JsonNode live =
                etcd.ctl("endpoint", "hashkv", "-w", "json").succeeded().json().at("/0/HashKV");
        long keys = etcd.ctl("get", "", "--prefix", "--limit=1", "-w", "json")
                .succeeded()
                .json()
                .path("count")
                .asLong();

        JsonNode ours = new Machine()
                .run("verify", file, "-o", "json")
                .succeeded()
                .json()
                .at("/copies/0");

        assertThat(Stream.of("revision", "keys", "rows", "hash", "hashKV")
                        .map(key -> ours.path(key).asLong(-1)))
                .containsExactly(
                        live.at("/header/revision").asLong(),
                        keys,
                        status.path("totalKey").asLong(),
                        status.path("hash").asLong(),
                        live.path("hash").asLong());
        assertThat(ours.at("/members/0/peerURLs/0").asText()).isEqualTo(etcd.peerUrl());
    }
}
