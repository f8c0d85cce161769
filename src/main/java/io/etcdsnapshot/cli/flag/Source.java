package io.etcdsnapshot.cli.flag;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.config.InFile;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Where an option's value may come from, besides the command line. Without this, it is a config key and no more. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Source {
    InFile file() default InFile.ALWAYS;

    String[] variables() default {};

    /** Which part of the value is masked when it is shown. A {@link Secret} is masked whole. */
    Masked masked() default Masked.NOTHING;

    enum Masked {
        NOTHING,
        LOGIN_IN_URL,
        LOGIN_OR_QUERY_IN_URL,
        AFTER_COLON,
        /** Where only a public key or a path belongs. */
        AGE_IDENTITY
    }
}
