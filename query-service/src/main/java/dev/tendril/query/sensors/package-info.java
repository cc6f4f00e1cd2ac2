/** The live topology of agents and their sensors, and sensors' descriptions in SensorML. */
@NullMarked
package dev.tendril.query.sensors;

import org.jspecify.annotations.NullMarked;
