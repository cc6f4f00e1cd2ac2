/** DPL's front door: text in, a typed plan or a runnable algorithm out. */
@NullMarked
package dev.tendril.dpl;

import org.jspecify.annotations.NullMarked;
