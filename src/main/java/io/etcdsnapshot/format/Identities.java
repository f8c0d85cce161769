package io.etcdsnapshot.format;

import com.exceptionfactory.jagged.PayloadException;
import com.exceptionfactory.jagged.RecipientStanzaReader;
import com.exceptionfactory.jagged.UnsupportedRecipientStanzaException;
import com.exceptionfactory.jagged.framework.armor.ArmoredDecodingException;
import com.exceptionfactory.jagged.framework.armor.ArmoredDecryptingChannelFactory;
import com.exceptionfactory.jagged.framework.stream.StandardDecryptingChannelFactory;
import com.exceptionfactory.jagged.x25519.X25519RecipientStanzaReaderFactory;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.text.Text;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.nio.BufferUnderflowException;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.Stream;

/** The age private keys that the operator has brought, to open encrypted copies. */
public record Identities(List<Secret> keys) {
    public static final Identities NONE = new Identities(List.of());

    /** Reads files as {@code age-keygen} writes them. No line of theirs is ever repeated. */
    public static Identities read(List<Path> files) {
        var keys = new LinkedHashSet<Secret>();
        for (Path file : files) {
            List<Setting> lines = linesOf(file);
            if (lines.isEmpty()) {
                throw Failure.usage(
                        "the identity file " + file + " holds no key", "give a file that `age-keygen` wrote");
            } else if (lines.getFirst().value().matches("age-encryption\\.org/.*|-----BEGIN AGE .*")) {
                throw Failure.usage(
                        "the identity file " + file + " is itself encrypted",
                        "open it on the way, with --identity <(age -d " + Text.shellWord(file.toString()) + ")");
            }
            // If there are no others, these are refused.
            List<Setting> usable = lines.stream()
                    .filter(line -> !line.value().matches("AGE-(SECRET-KEY-PQ|PLUGIN)-.*"))
                    .toList();
            (usable.isEmpty() ? lines : usable).forEach(line -> keys.add(checked(line)));
        }
        return new Identities(List.copyOf(keys));
    }

    private static List<Setting> linesOf(Path file) {
        if (file.toString().contains(KeyLines.SECRET)) {
            throw Failure.usage(
                    "--identity takes a file, and was given a private key itself",
                    "write the key to a file, and name that");
        }
        try {
            return KeyLines.of(file);
        } catch (Failure e) {
            throw Failure.usage(e.problem(), "check --identity");
        }
    }

    private static Secret checked(Setting line) {
        try {
            var _ = X25519RecipientStanzaReaderFactory.newRecipientStanzaReader(line.value());
            return new Secret(line.value());
        } catch (GeneralSecurityException | IllegalArgumentException | IndexOutOfBoundsException _) {
            throw Failure.usage(
                    line.origin()
                            + (line.value().startsWith("age1")
                                    ? " is a public key, which opens nothing"
                                    : " is no X25519 identity of age"),
                    "give --identity the file with the line that starts with " + KeyLines.SECRET + "1");
        }
    }

    public boolean isEmpty() {
        return keys.isEmpty();
    }

    /**
     * Has {@code content} read the decrypted bytes, and checks that none is missing or changed.
     *
     * @throws NoIdentity if it was not made for any of these, or if that part of its header is damaged
     * @throws Damaged if it was, and is broken
     */
    public <T> T decrypt(InputStream stored, Format.Reader<T> content) throws IOException {
        try {
            InputStream plain = Channels.newInputStream(open(stored));
            T result = content.read(new FilterInputStream(plain) {
                @Override
                public void close() {
                    // The end has yet to be checked.
                }
            });
            plain.transferTo(OutputStream.nullOutputStream());
            return result;
        } catch (PayloadException | ArmoredDecodingException e) {
            throw new Damaged("its encrypted data is cut short or damaged", e);
        }
    }

    private ReadableByteChannel open(InputStream stored) throws IOException {
        try {
            var readers = new ArrayList<RecipientStanzaReader>();
            for (Secret key : keys) {
                readers.add(X25519RecipientStanzaReaderFactory.newRecipientStanzaReader(key.reveal()));
            }
            var peeked = new PushbackInputStream(stored, AgeCodec.ARMOR.length());
            byte[] start = peeked.readNBytes(AgeCodec.ARMOR.length());
            peeked.unread(start);
            return AgeCodec.isArmored(start)
                    ? new ArmoredDecryptingChannelFactory()
                            .newDecryptingChannel(Channels.newChannel(new BufferedInputStream(peeked)), readers)
                    : new StandardDecryptingChannelFactory().newDecryptingChannel(Channels.newChannel(peeked), readers);
        } catch (GeneralSecurityException | BufferUnderflowException e) {
            // Of several identities, each has its own reason.
            boolean stranger = e instanceof UnsupportedRecipientStanzaException
                    && (keys.size() == 1
                            || Stream.of(e.getSuppressed())
                                    .allMatch(UnsupportedRecipientStanzaException.class::isInstance));
            throw stranger ? new NoIdentity(e) : new Damaged("its age header is cut short or damaged", e);
        }
    }
}
