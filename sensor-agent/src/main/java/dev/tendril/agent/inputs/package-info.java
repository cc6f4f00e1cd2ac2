/** Where readings come from: the port, MQTT topics, commands and files. */
@NullMarked
package dev.tendril.agent.inputs;

import org.jspecify.annotations.NullMarked;
