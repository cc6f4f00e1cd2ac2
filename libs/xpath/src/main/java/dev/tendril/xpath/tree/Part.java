package dev.tendril.xpath.tree;

/** What a tree is made of. */
public sealed interface Part permits Branch, Subject {
  String id();
}
