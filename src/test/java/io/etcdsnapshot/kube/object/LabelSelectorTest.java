package io.etcdsnapshot.kube.object;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LabelSelectorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            app=web                     | true
            app == web , n>4            | true
            app=web,n<5                 | false
            app!=web                    | false
            tier!=db                    | true
            app in (db, web)            | true
            app notin (web),n           | false
            tier notin (db),!tier       | true
            example.com/empty=          | true
            tier=                       | false
            !app                        | false
            """)
    void itMeansWhatKubectlMeans(String selector, boolean matches) {
        assertThat(LabelSelector.parse(selector).matches(Map.of("app", "web", "n", "5", "example.com/empty", "")))
                .isEqualTo(matches);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", "a,", ",a", "a b", "a in b", "a in (b", "a>b", "!a=b", "a=b c"})
    void anythingElseIsRefused(String selector) {
        assertThatThrownBy(() -> LabelSelector.parse(selector)).hasMessageContaining("is not a label selector");
    }
}
