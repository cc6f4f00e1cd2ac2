/**
 * DPL, Tendril's SQL-like query language. Query text comes in; a typed plan, a filter algorithm or
 * a sensor task goes out. Start at {@link DplCompiler}: {@code syntax} parses the text and {@code
 * analysis} builds a {@code plan}. Then {@code sql} runs the plan once on DuckDB, or {@code
 * standing} runs it continuously in memory with {@code eval}.
 */
@NullMarked
package dev.tendril.dpl;

import org.jspecify.annotations.NullMarked;
