package io.etcdsnapshot.kube.object;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.kube.object.EncryptionConfig.Mark;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The keys that may decrypt a snapshot's values. A place is looked in only once the places before it have failed. Threads may share it. */
public final class Keyring {
    /**
     * A place where keys may be.
     *
     * @param name as in "no key in NAME"
     * @param config empty if there is no such place here. If it fails, that is told with the value that it might have opened.
     */
    public record Place(String name, Supplier<Optional<EncryptionConfig>> config) {}

    private final List<Place> places;
    private final Map<Place, Attempt<Optional<EncryptionConfig>>> opened = new LinkedHashMap<>();

    public Keyring(List<Place> places) {
        this.places = places;
    }

    /** Whether any of the places that were looked in has keys. */
    public synchronized boolean hasFoundKeys() {
        return opened.values().stream()
                .anyMatch(attempt -> attempt.value().flatMap(config -> config).isPresent());
    }

    /** The value itself, if it is not encrypted. */
    byte[] decrypt(Key storedAt, byte[] value) throws Undecodable {
        Mark mark = Mark.of(value);
        if (mark.equals(Mark.PLAIN)) {
            return value;
        } else if (mark.provider().equals("kms")) {
            return decryptByPlugin(storedAt, value, mark);
        } else if (!mark.canBeTried()) {
            throw new Undecodable(
                    Undecodable.Reason.UNKNOWN,
                    "it is encrypted by " + mark.provider() + ", a provider that we do not know");
        }
        for (Place place : places) {
            Optional<byte[]> plain = open(place).flatMap(config -> config.decrypt(storedAt.bytes(), value));
            if (plain.isPresent()) {
                return plain.get();
            }
        }
        throw new Undecodable(
                Undecodable.Reason.NO_KEY,
                "it is encrypted with the " + mark.provider() + " key " + mark.key() + ", " + search(value));
    }

    /** Two configs may give one plugin different sockets. What the first has said is told if none will do. */
    private byte[] decryptByPlugin(Key storedAt, byte[] value, Mark mark) throws Undecodable {
        var failures = new ArrayList<Undecodable>();
        for (Place place : places) {
            try {
                Optional<byte[]> plain =
                        open(place).orElse(EncryptionConfig.NONE).decryptByPlugin(storedAt.bytes(), value);
                if (plain.isPresent()) {
                    return plain.get();
                }
            } catch (Undecodable e) {
                failures.add(e);
            }
        }
        throw failures.isEmpty()
                ? new Undecodable(Undecodable.Reason.KMS, "it is encrypted by the KMS plugin " + mark.key())
                : failures.getFirst();
    }

    private synchronized Optional<EncryptionConfig> open(Place place) {
        return opened.computeIfAbsent(place, _ -> Attempt.of(place.config()))
                .value()
                .flatMap(config -> config);
    }

    /** How each place has let us down. */
    private synchronized String search(byte[] value) {
        var clauses = new ArrayList<String>();
        opened.forEach((place, attempt) -> {
            attempt.failure().map(Failure::problem).ifPresent(clauses::add);
            open(place)
                    .ifPresent(config -> clauses.add(
                            config.names(value)
                                    ? "the key of that name in " + place.name() + " does not open it"
                                    : "that key is not in " + place.name()));
        });
        return "and " + (clauses.isEmpty() ? "there is no encryption config here" : String.join(", and ", clauses));
    }
}
