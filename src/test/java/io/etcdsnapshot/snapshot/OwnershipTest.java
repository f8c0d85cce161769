package io.etcdsnapshot.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnershipTest {
    /** Each is written as a kind or a uid, a node, etcd's id, a member's name, its peer URL, the client port, the anchor and perhaps the site. */
    private static Origin origin(String words) {
        String[] parts = words.split(" +", -1);
        UnaryOperator<String> known = text -> text.equals("-") ? "" : text;
        boolean ofRelease2 = parts[4].equals("-");
        List<Member> members = parts[2].equals("-")
                ? List.of()
                : List.of(new Member(
                        parts[2].equals("default") ? 0x8e9e05c52164694dL : parts[2].hashCode(),
                        known.apply(parts[3]),
                        ofRelease2 ? List.of() : List.of("http://" + parts[4])));
        var etcd = new EtcdIdentity(
                ofRelease2 ? "" : parts[2],
                members,
                Integer.parseInt(parts[5]),
                known.apply(parts[6]),
                parts.length > 7 ? parts[7] : "");
        return new Origin(
                "etcd",
                parts[1],
                parts[0].equals("kms") ? new ClusterId.Encrypted(etcd) : ClusterId.of(known.apply(parts[0]), etcd),
                "");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
another node of our cluster       | u1   n1 e1 a a.test:2380 2379 x | u1   n2 e2 b b.test:2380 2379 y | OURS
a reinstall                       | u2   n1 e1 a a.test:2380 2379 y | u1   n1 e1 a a.test:2380 2379 x | FOREIGN
ours, with the API server down    | u1   n1 e1 a a.test:2380 2379 x | kms  n1 e1 a a.test:2380 2379 x | OURS
a reinstall or a new key, in KMS  | u2   n1 e1 a a.test:2380 2379 y | kms  n1 e1 a a.test:2380 2379 x | UNKNOWN
another cluster under KMS         | kms  n1 e1 a a.test:2380 2379 x | kms  n2 e2 b b.test:2380 2379 y | FOREIGN
what a wipe has left of ours      | u1   n1 e1 a a.test:2380 2379 x | -    n1 e1 a a.test:2380 2379 - | OURS
a plain etcd that we replaced     | u1   n1 e1 a a.test:2380 2379 x | none n1 e1 a a.test:2380 2379 y | FOREIGN
billing and dns                   | none n1 e1 a a.test:2380 2379 x | none n2 e2 b b.test:2380 2379 y | FOREIGN
another member                    | none n1 e1 a a.test:2380 2379 x | none n2 e1 b b.test:2380 2379 y | OURS
before a restore                  | none n1 e2 a a.test:2380 2379 y | none n1 e1 a a.test:2380 2379 x | OURS
before a restore at a new address | none n1 e2 a b.test:2380 2379 x | none n1 e1 a a.test:2380 2379 x | OURS
before a restore under a new name | none n1 e2 b a.test:2380 2379 y | none n1 e1 a a.test:2380 2379 x | OURS
before a restore on new ports     | none n1 e2 a a.test:2480 2479 x | none n1 e1 a a.test:2380 2379 x | OURS
two on a machine, named after it  | none n1 e2 a a.test:2480 2479 y | none n1 e1 a a.test:2380 2379 x | FOREIGN
two on a machine, left at default | none n1 default default localhost:2380 2479 y | none n1 default default localhost:2380 2379 x | FOREIGN
two machines, left at default     | none n1 default default localhost:2380 2379 y | none n2 default default localhost:2380 2379 x | UNKNOWN
one such machine, renamed         | none n1 default default localhost:2380 2379 x | none n2 default default localhost:2380 2379 x | OURS
two members of one name           | none n1 e2 a b.test:2380 2379 y | none n1 e1 a a.test:2380 2379 x | UNKNOWN
two projects of one Compose file  | none n1 e1 a etcd:2380 2479 y   | none n1 e1 b etcd:2380 2379 x   | FOREIGN
two sites of one Compose file     | none n1 e1 a etcd-0:2380 2379 y | none n2 e1 a etcd-0:2380 2379 x | UNKNOWN
two sites with the same first row | none n1 e1 a localhost:2380 2379 x s | none n2 e1 a localhost:2380 2379 x t | UNKNOWN
two containers of one program     | none n1 e1 a localhost:2380 2479 x s | none n2 e1 a localhost:2380 2379 x s | UNKNOWN
two machines of one name          | none n1 e1 a localhost:2380 2379 y s | none n1 e1 a localhost:2380 2379 x t | UNKNOWN
one such machine, replaced        | none n1 e2 a localhost:2380 2379 x s | none n1 e1 a localhost:2380 2379 x t | OURS
release 2, of our member          | none n1 e1 a a.test:2380 2379 x | none n1 e1 - - 0 - | OURS
release 2, of some other member   | none n1 e1 a a.test:2380 2379 x | none n1 e2 - - 0 - | UNKNOWN
release 2, of a stranger          | u1   n1 e1 a a.test:2380 2379 x | none n2 e2 - - 0 - | FOREIGN
release 2, which missed our uid   | u1   n1 e1 a a.test:2380 2379 x | none n1 e1 - - 0 - | UNKNOWN
a copy that says nothing          | u1   n1 e1 a a.test:2380 2379 x | -    n1 -  - - 0 - | UNKNOWN
a node that knows nothing         | -    n1 -  - -           0    - | u1   n1 e1 a a.test:2380 2379 x | UNKNOWN
""")
    void whoseACopyIs(String story, String us, String copy, Ownership answer) {
        assertThat(Ownership.of(origin(us), origin(copy))).as(story).isEqualTo(answer);
    }
}
