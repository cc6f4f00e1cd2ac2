package dev.tendril.dens.merge;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.tendril.dens.state.Digest;
import dev.tendril.dens.state.Entry;
import dev.tendril.model.Invalid;
import dev.tendril.model.Json;
import dev.tendril.model.Names;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import tools.jackson.core.JacksonException;

/** What nodes say to each other. Any message may be lost, repeated or overtaken. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
  @JsonSubTypes.Type(Message.Hello.class),
  @JsonSubTypes.Type(Message.Who.class),
  @JsonSubTypes.Type(Message.Install.class),
  @JsonSubTypes.Type(Message.Push.class),
  @JsonSubTypes.Type(Message.HandOver.class),
  @JsonSubTypes.Type(Message.Kept.class),
  @JsonSubTypes.Type(Message.Broadcast.class),
  @JsonSubTypes.Type(Message.Summary.class),
  @JsonSubTypes.Type(Message.Leaves.class),
  @JsonSubTypes.Type(Message.Listing.class),
  @JsonSubTypes.Type(Message.Difference.class)
})
@SuppressWarnings("ArrayRecordComponent") // A boxed hash takes three times the memory.
public sealed interface Message {
  int MOST_BYTES = 8 << 20;

  /** The message in these bytes, or an {@link Invalid}. */
  static Message read(byte[] bytes) {
    if (bytes.length > MOST_BYTES) {
      throw new Invalid("A message may have at most %d bytes.".formatted(MOST_BYTES));
    }
    try {
      return Optional.ofNullable(Json.BINARY.readValue(bytes, Message.class))
          .orElseThrow(() -> new Invalid("The message is empty."));
    } catch (JacksonException e) {
      throw new Invalid(
          "That is not a message of the field protocol: " + Names.excerpt(e.getOriginalMessage()));
    }
  }

  default byte[] bytes() {
    return Json.BINARY.writeValueAsBytes(this);
  }

  /**
   * How a node stands.
   *
   * @param uplink whether it reaches the hub
   * @param holds the branches that it replicates
   * @param installed the subscriptions whose watchdogs it runs
   */
  record Hello(Duty duty, long strength, boolean uplink, long holds, Set<UUID> installed)
      implements Message {
    public Hello {
      requireNonNull(duty);
      installed = Set.copyOf(installed);
    }
  }

  /** Asks a stranger for its hello. The sender may have restarted, so it gives its own. */
  record Who(Hello own) implements Message {
    public Who {
      requireNonNull(own);
    }
  }

  /** The head asks a publisher to run these watchdogs too. */
  record Install(List<UUID> subscriptions) implements Message {
    public Install {
      subscriptions = List.copyOf(subscriptions);
    }
  }

  /** News, sent as it happens. */
  record Push(List<Entry> entries) implements Message {
    public Push {
      entries = List.copyOf(entries);
    }
  }

  /**
   * Passes down the chain from a node that wants to let go of what it holds.
   *
   * @param onward the mediators that are still to see it
   * @param branches the hashes of whole branches, which each mediator so far has found equal
   */
  record HandOver(
      String giver,
      long ticket,
      List<String> onward,
      List<Entry> entries,
      Map<Integer, Long> branches)
      implements Message {
    public HandOver {
      requireNonNull(giver);
      onward = List.copyOf(onward);
      entries = List.copyOf(entries);
      branches = Map.copyOf(branches);
      branches.keySet().forEach(branch -> Objects.checkIndex(branch, Digest.BRANCHES));
    }
  }

  /** The tail's answer: every mediator has the entries on disk, and these branches. */
  record Kept(long ticket, Set<Integer> branches) implements Message {
    public Kept {
      branches = Set.copyOf(branches);
    }
  }

  /** Something of the agent's own, which is passed on and not kept. */
  record Broadcast(byte[] payload) implements Message {
    public Broadcast {
      requireNonNull(payload);
    }
  }

  /** A step of a {@link Comparison}. */
  sealed interface Step extends Message {}

  /** The first step: the hash of each of these branches, the lowest first. */
  record Summary(long branches, long[] hashes) implements Step {
    public Summary {
      Objects.checkIndex(hashes.length - Long.bitCount(branches), 1);
    }

    public boolean sameAs(Summary other) {
      return branches == other.branches && Arrays.equals(hashes, other.hashes);
    }
  }

  /**
   * The second: each branch that differs, split into leaves by the last bits of its hashes.
   *
   * @param same the branches that are equal
   */
  record Leaves(long same, List<Hashes> differing) implements Step {
    public Leaves {
      differing = Hashes.checked(differing);
      differing.forEach(branch -> Comparison.checkLeaves(branch.hashes().length));
    }
  }

  /** The third: the hashes of the entries in the leaves that differ. */
  record Listing(List<Part> parts) implements Step {
    public Listing {
      parts = List.copyOf(parts);
      Objects.checkIndex(parts.size(), Digest.BRANCHES + 1);
    }
  }

  /**
   * The fourth, and if that wants anything the fifth: what the other lacks.
   *
   * @param wanted in the fourth, one for each part of the listing; in the fifth, none
   */
  record Difference(List<Entry> entries, List<Hashes> wanted) implements Step {
    public Difference {
      entries = List.copyOf(entries);
      wanted = Hashes.checked(wanted);
    }
  }

  /** Hashes within one branch. */
  record Hashes(int branch, long[] hashes) {
    public Hashes {
      Objects.checkIndex(branch, Digest.BRANCHES);
      requireNonNull(hashes);
    }

    static List<Hashes> checked(List<Hashes> branches) {
      Objects.checkIndex(branches.size(), Digest.BRANCHES + 1);
      return List.copyOf(branches);
    }
  }

  /** The entries of the {@code differing} ones among a branch's {@code leaves}, by position. */
  record Part(int leaves, int[] differing, Hashes entries) {
    public Part {
      Comparison.checkLeaves(leaves);
      Arrays.stream(differing).forEach(leaf -> Objects.checkIndex(leaf, leaves));
      requireNonNull(entries);
    }
  }
}
