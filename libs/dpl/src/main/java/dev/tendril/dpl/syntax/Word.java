package dev.tendril.dpl.syntax;

import dev.tendril.model.Names;

/** A name as written, without its quotes. */
public record Word(String text, boolean quoted, Place at) {
  public boolean is(String name) {
    return text.equalsIgnoreCase(name);
  }

  /** Quotes turn SELF, READING and SCL into plain names. */
  public boolean isKeyword(String keyword) {
    return !quoted && is(keyword);
  }

  @Override
  public String toString() {
    return Names.excerpt(text);
  }
}
