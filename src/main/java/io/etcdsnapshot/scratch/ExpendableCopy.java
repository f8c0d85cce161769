package io.etcdsnapshot.scratch;

import io.etcdsnapshot.base.Failure;
import java.io.OutputStream;
import java.util.Optional;
import java.util.function.Consumer;

/** Keeps what passes in a scratch file for as long as there is room. It never fails, so it cannot cost the real file beside it. */
public final class ExpendableCopy extends OutputStream {
    private Optional<ScratchFile> file;

    ExpendableCopy(Optional<ScratchFile> file) {
        this.file = file;
    }

    public static ExpendableCopy none() {
        return new ExpendableCopy(Optional.empty());
    }

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        orGiveUp(kept -> kept.write(bytes, offset, length));
    }

    /** All that was written, or empty if it could not be kept. */
    public Optional<ScratchFile> kept() {
        orGiveUp(ScratchFile::flush);
        return file;
    }

    private void orGiveUp(Consumer<ScratchFile> step) {
        try {
            file.ifPresent(step);
        } catch (Failure _) {
            close();
        }
    }

    @Override
    public void close() {
        file.ifPresent(ScratchFile::close);
        file = Optional.empty();
    }
}
