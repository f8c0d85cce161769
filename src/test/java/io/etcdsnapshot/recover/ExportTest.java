package io.etcdsnapshot.recover;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.recover.rule.Subject;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExportTest {
    @Test
    void eachNameGivesAFileOfItsOwnInsideTheDirectory() {
        List<String> files = Stream.of(
                        "a:b", "a-b", "A-b", "a_b", "..", "../../etc/passwd", "a\nb", "x".repeat(253), "x".repeat(252))
                .map(name -> Export.fileNameOf(Subject.of("Role", "shop", name)))
                .toList();

        assertThat(files)
                .doesNotHaveDuplicates()
                .contains("04-role.rbac.authorization.k8s.io_shop_a-b.yaml")
                .allMatch(file -> file.matches("04-role[a-z0-9._+-]{1,230}\\.yaml"));
    }
}
