package io.etcdsnapshot;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualTest {
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

    private static List<Path> pagesIn(String directory) {
        return TestNode.namesIn(Path.of(directory)).stream()
                .filter(name -> name.endsWith(".md"))
                .map(name -> Path.of(directory, name))
                .toList();
    }

    @Test
    void anOperatorHasAtMost24000WordsToRead() {
        assertThat(pagesIn("docs").stream()
                        .mapToLong(page -> Pattern.compile("\\S+")
                                .matcher(Programs.read(page))
                                .results()
                                .count())
                        .sum())
                .isBetween(1L, 24_000L);
    }

    @Test
    void everyLinkLeadsToAPageAndAHeading() {
        for (Path page : Stream.of(".", "docs", "docs/internals")
                .flatMap(directory -> pagesIn(directory).stream())
                .toList()) {
            LINK.matcher(Programs.read(page)).results().forEach(link -> {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("%s in %s", link.group(), page).exists();
                if (link.group(2) != null) {
                    assertThat(anchorsIn(target))
                            .as("%s in %s", link.group(), page)
                            .contains(link.group(2));
                }
            });
        }
    }

    private static List<String> anchorsIn(Path page) {
        return Programs.read(page)
                .lines()
                .filter(line -> line.matches("#+ .*"))
                .map(line -> line.replaceFirst("#+ ", "")
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
