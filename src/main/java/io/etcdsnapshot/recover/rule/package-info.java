/** What each kind of object needs so that it comes back without harm. {@link io.etcdsnapshot.recover.rule.Rules} has them all. */
@NullMarked
package io.etcdsnapshot.recover.rule;

import org.jspecify.annotations.NullMarked;
