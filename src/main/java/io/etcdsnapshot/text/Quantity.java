package io.etcdsnapshot.text;

import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Byte counts in Kubernetes' notation, where 10068000 is written {@code 10068k}. */
public final class Quantity {
    private static final String DECIMAL = "kMGTPE";
    private static final Pattern FORM =
            Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?)(?:([kKMGTPE])(iB?)?|[eE](\\d\\d?))?");

    public static String format(long bytes) {
        int thousands = 0;
        while (bytes != 0 && bytes % 1000 == 0) {
            bytes /= 1000;
            thousands++;
        }
        return thousands == 0 ? Long.toString(bytes) : bytes + DECIMAL.substring(thousands - 1, thousands);
    }

    public static Optional<Long> parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        var value = new BigDecimal(parts.group(1));
        if (parts.group(2) != null) {
            int power = DECIMAL.indexOf(parts.group(2).replace('K', 'k')) + 1;
            value = value.multiply(
                    BigDecimal.valueOf(parts.group(3) == null ? 1000 : 1024).pow(power));
        } else if (parts.group(4) != null) {
            value = value.scaleByPowerOfTen(Integer.parseInt(parts.group(4)));
        }
        return value.toBigInteger().bitLength() < 64 ? Optional.of(value.longValue()) : Optional.empty();
    }

    private Quantity() {}
}
