package io.etcdsnapshot.text;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.util.StringQuotingChecker;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;

/** YAML as Kubernetes' printer writes it: sorted keys, and quotes only on text that would read as something else. */
public final class YamlText {
    private static final Pattern NOT_TEXT = Pattern.compile(
            "(?i)|~|=|<<|null|y|n|yes|no|on|off|true|false|[-+]?\\.(inf|nan)|[-+]?(0[xob][\\p{XDigit}_]+|\\.?\\d[\\d_:.]*(e[-+]?\\d+)?)|\\d{4}-\\d\\d?-\\d\\d?([T ].*)?");

    /** YAML takes these for line breaks, so they survive only between double quotes, where they are escaped. */
    private static final Pattern ODD_BREAK = Pattern.compile("[\\u0085\\u2028\\u2029]");

    /** The library writes any text with a newline as a block, without asking the {@link Quoting}. */
    private static final class OddBreaks extends JsonGeneratorDelegate {
        private final YAMLGenerator yaml;

        OddBreaks(YAMLGenerator yaml) {
            super(yaml);
            this.yaml = yaml;
        }

        @Override
        public void writeString(String text) throws IOException {
            yaml.configure(
                            YAMLGenerator.Feature.MINIMIZE_QUOTES,
                            !ODD_BREAK.matcher(text).find())
                    .writeString(text);
        }
    }

    private static final class Quoting extends StringQuotingChecker {
        @Override
        public boolean needToQuoteName(String name) {
            return needToQuoteValue(name) || ODD_BREAK.matcher(name).find();
        }

        @Override
        public boolean needToQuoteValue(String value) {
            // Go drops a number's underscores, wherever they stand.
            return NOT_TEXT.matcher(value).matches()
                    || NOT_TEXT.matcher(value.replace("_", "")).matches();
        }
    }

    public static String of(JsonNode tree) {
        YAMLFactory factory = YAMLFactory.builder()
                .streamWriteConstraints(Json.WRITE_LIMITS)
                .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER)
                .disable(YAMLGenerator.Feature.SPLIT_LINES)
                .enable(YAMLGenerator.Feature.MINIMIZE_QUOTES)
                .stringQuotingChecker(new Quoting())
                .build();
        var text = new StringWriter();
        try (JsonGenerator out = new OddBreaks(factory.createGenerator(text))) {
            Json.write(tree, out, true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // After a last value that keeps its blank lines, the emitter marks the document's end. More may follow in ours.
        String yaml = text.toString();
        return yaml.endsWith("\n...\n") ? yaml.substring(0, yaml.length() - "...\n".length()) : yaml;
    }

    private YamlText() {}
}
