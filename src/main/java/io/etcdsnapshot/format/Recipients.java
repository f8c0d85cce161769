package io.etcdsnapshot.format;

import static java.util.function.Predicate.not;

import com.exceptionfactory.jagged.RecipientStanzaWriter;
import com.exceptionfactory.jagged.framework.stream.StandardEncryptingChannelFactory;
import com.exceptionfactory.jagged.x25519.X25519RecipientStanzaWriterFactory;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The age public keys that a store's copies are encrypted to. Any one of their identities opens such a copy.
 *
 * @param keys sorted, and never none
 */
public record Recipients(List<String> keys) {
    /** The library reads a header only if that fits in one chunk, which takes about 660. */
    private static final int MOST = 200;

    private static final String ADVICE = "give public keys that start with age1, as `age-keygen -y` prints them";

    /** Reads what the operator gave: each item holds keys, or names a file of them. A wrong value is never repeated. */
    public static Recipients of(List<Setting> items, Host host) {
        var keys = new TreeSet<String>();
        for (Setting item : items) {
            for (Setting key : keysIn(item, host)) {
                keys.add(checked(key));
                if (keys.size() > MOST) {
                    throw Failure.of("encrypt-to has more than the limit of " + MOST + " keys (" + key.origin() + ")");
                }
            }
        }
        return new Recipients(List.copyOf(keys));
    }

    private static List<Setting> keysIn(Setting item, Host host) {
        String text = item.value().strip();
        if (text.isEmpty()) {
            throw Failure.of("encrypt-to is empty (" + item.origin() + ")", ADVICE);
        } else if (text.matches("(?is)age1[^./]*|ssh-\\S+ .*|#.*\n.*|.*" + KeyLines.SECRET + ".*")) {
            return requireSome(
                    Stream.of(text.replaceAll("(?m)#.*", "").split("[,\\s]+"))
                            .filter(not(String::isEmpty))
                            .map(item::withValue)
                            .toList(),
                    item.origin());
        }
        Path file = host.absolute(text);
        try {
            return requireSome(KeyLines.of(file), file);
        } catch (Failure e) {
            throw Failure.of("the keys of encrypt-to (" + item.origin() + ") are unusable: " + e.problem(), ADVICE, e);
        }
    }

    private static List<Setting> requireSome(List<Setting> keys, Object place) {
        if (keys.isEmpty()) {
            throw Failure.of(place + " holds no key", ADVICE);
        }
        return keys;
    }

    private static String checked(Setting key) {
        if (key.value().toUpperCase(Locale.ROOT).contains(KeyLines.SECRET)) {
            throw Failure.of(
                    "encrypt-to has a private key (" + key.origin() + "), which does not belong on a node", ADVICE);
        }
        try {
            var _ = X25519RecipientStanzaWriterFactory.newRecipientStanzaWriter(key.value());
            return key.value().toLowerCase(Locale.ROOT);
        } catch (GeneralSecurityException | IllegalArgumentException | IndexOutOfBoundsException _) {
            throw Failure.of(
                    "encrypt-to has a key that is mistyped, or is no X25519 key of age (" + key.origin() + ")",
                    ADVICE + "; SSH, plugin and post-quantum keys do not work");
        }
    }

    /** What {@code size} bytes can grow to. */
    public static long largestSize(long size) {
        return new AgeCodec(Identities.NONE).largestSize(size);
    }

    /** Encrypts what {@code content} writes. If that fails, the output has no valid end. */
    public <T> T encrypt(OutputStream stored, Format.Writer<T> content) throws IOException {
        try {
            var writers = new ArrayList<RecipientStanzaWriter>();
            for (String key : keys) {
                writers.add(X25519RecipientStanzaWriterFactory.newRecipientStanzaWriter(key));
            }
            // Only closing writes the last chunk, and a Tee keeps that from closing the caller's stream.
            WritableByteChannel age = new StandardEncryptingChannelFactory()
                    .newEncryptingChannel(
                            Channels.newChannel(new Tee(stored, OutputStream.nullOutputStream())), writers);
            T result = content.write(Channels.newOutputStream(age));
            age.close();
            return result;
        } catch (GeneralSecurityException e) {
            throw Failure.of("cannot encrypt to " + Text.some(keys) + " (" + Causes.message(e) + ")", ADVICE, e);
        }
    }
}
