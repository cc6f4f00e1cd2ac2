package dev.tendril.xpath.tree;

/** A node of the stored hierarchy tree: an inner branch or a subject's leaf. */
public sealed interface HierarchyNode permits HierarchyBranch, SubjectLeaf {
  String id();

  /** An estimate of the heap that the node takes, with all below it. */
  long bytes();
}
