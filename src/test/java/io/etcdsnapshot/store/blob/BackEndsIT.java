package io.etcdsnapshot.store.blob;

import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.store.directory.DirectoryBlobs;
import io.etcdsnapshot.testbed.Azurite;
import io.etcdsnapshot.testbed.BackEnds;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import java.time.Clock;
import java.util.Optional;
import org.junit.jupiter.api.Nested;

class BackEndsIT {
    @Nested
    class OwnDisk extends BlobsContract {
        OwnDisk() {
            super(new DirectoryBlobs(
                    Programs.newDirectory(),
                    "/as/configured",
                    false,
                    new Headroom(Optional.of(0L)),
                    "n1",
                    Clock.systemUTC()));
        }
    }

    @Nested
    class Share extends BlobsContract {
        Share() {
            super(BackEnds.share(Programs.newDirectory()));
        }
    }

    @Nested
    class Azure extends BlobsContract {
        Azure() {
            super(new Azurite().backEnd());
        }
    }

    @Nested
    class S3 extends BlobsContract {
        S3() {
            super(BackEnds.bucket(Minio.plain().newBucket(), "none", Clock.systemUTC()));
        }
    }
}
