package io.etcdsnapshot.store.azure;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.http.Url;
import io.etcdsnapshot.store.blob.LinkLimits;
import java.util.Optional;

/**
 * How to use one folder of an Azure Blob container.
 *
 * @param endpoint the account's URL
 * @param folder empty, or ending in a slash
 */
public record AzureSettings(
        String account, Url endpoint, String container, String folder, Login login, LinkLimits limits) {
    public sealed interface Login {
        /** What the operator would call it. */
        String key();
    }

    public record AccountKey(Secret value) implements Login {
        @Override
        public String key() {
            return "azure-key";
        }
    }

    public record Sas(Secret value) implements Login {
        @Override
        public String key() {
            return "azure-sas";
        }
    }

    /** With no client id, it is the one that the system has assigned. */
    public record Identity(Optional<String> clientId) implements Login {
        @Override
        public String key() {
            return "azure-managed-identity";
        }
    }

    public String location() {
        return "azure://" + account + "/" + container + "/" + folder;
    }

    public String address() {
        return endpoint + " " + location();
    }
}
