package io.etcdsnapshot.kube.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.dataformat.cbor.CBORFactory;
import com.fasterxml.jackson.dataformat.cbor.CBORParser;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Base64;

/** The form in which an API server stores custom resources once CBORServingAndStorage is on. */
final class Cbor {
    private static final byte[] MAGIC = {(byte) 0xD9, (byte) 0xD9, (byte) 0xF7};

    /** Marks the byte strings that are not text. */
    private static final int BASE64_TAG = 22;

    static boolean isCbor(byte[] value) {
        return value.length > MAGIC.length && Arrays.equals(value, 0, MAGIC.length, MAGIC, 0, MAGIC.length);
    }

    /** The tree, or a missing node if the value is garbled. */
    static JsonNode parse(byte[] value) {
        try (var parser = new TextParser(CBORFactory.builder()
                .streamReadConstraints(Json.READ_LIMITS)
                .build()
                .createParser(value))) {
            return Json.parseWhole(parser);
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }

    /** Kubernetes writes text as byte strings, since Go's strings need not be UTF-8. */
    private static final class TextParser extends JsonParserDelegate {
        private final CBORParser cbor;

        TextParser(CBORParser cbor) {
            super(cbor);
            this.cbor = cbor;
        }

        @Override
        public JsonToken currentToken() {
            return isBytes() ? JsonToken.VALUE_STRING : cbor.currentToken();
        }

        @Override
        public String getText() throws IOException {
            if (!isBytes()) {
                return cbor.getText();
            }
            return cbor.getCurrentTags().contains(BASE64_TAG)
                    ? Base64.getEncoder().encodeToString(cbor.getBinaryValue())
                    : new String(cbor.getBinaryValue(), UTF_8);
        }

        /** Go stores a double as a float only if that loses nothing, so it has the double's digits. */
        @Override
        public BigDecimal getDecimalValue() throws IOException {
            return cbor.getNumberType() == NumberType.FLOAT
                    ? BigDecimal.valueOf(cbor.getFloatValue())
                    : cbor.getDecimalValue();
        }

        private boolean isBytes() {
            return cbor.currentToken() == JsonToken.VALUE_EMBEDDED_OBJECT;
        }
    }

    private Cbor() {}
}
