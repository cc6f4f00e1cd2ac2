package dev.tendril.vision.parking;

import java.util.Arrays;
import java.util.Random;

/** Gives the log-odds that an image patch shows a car. Not thread-safe. */
final class OccupancyNeuralNetwork {
  // Three layers and a weighted sum. The network is small because there is little training data.
  private static final ConvolutionLayer FIRST =
      new ConvolutionLayer(3, 12, ParkingImagePatch.SIDE, 0);
  private static final ConvolutionLayer SECOND =
      new ConvolutionLayer(12, 20, FIRST.outSide(), FIRST.end());
  private static final ConvolutionLayer THIRD =
      new ConvolutionLayer(20, 32, SECOND.outSide(), SECOND.end());
  private static final int BIAS = THIRD.end() + THIRD.outputs();

  static final int WEIGHTS = BIAS + 1;

  private final float[] weights;
  private final ConvolutionLayer.Buffers first = new ConvolutionLayer.Buffers(FIRST);
  private final ConvolutionLayer.Buffers second = new ConvolutionLayer.Buffers(SECOND);
  private final ConvolutionLayer.Buffers third = new ConvolutionLayer.Buffers(THIRD);
  private final float[][] inputGradient = new float[3][ParkingImagePatch.PIXELS];

  /** Shares the weights array rather than copying it, since training changes it in place. */
  OccupancyNeuralNetwork(float[] weights) {
    this.weights = weights;
  }

  /** Random initial weights, scaled so that each layer preserves the variance of its input. */
  static float[] untrained(Random random) {
    float[] weights = new float[WEIGHTS];
    for (ConvolutionLayer layer : new ConvolutionLayer[] {FIRST, SECOND, THIRD}) {
      for (int i = layer.offset(); i < layer.end(); i++) {
        weights[i] = (float) (random.nextGaussian() / Math.sqrt(layer.weightsPerOutput()));
      }
    }
    for (int i = THIRD.end(); i < BIAS; i++) {
      weights[i] = (float) (random.nextGaussian() * 0.05);
    }
    return weights;
  }

  float logOdds(float[][] features) {
    FIRST.forward(weights, features, first);
    SECOND.forward(weights, first.out, second);
    THIRD.forward(weights, second.out, third);
    float sum = weights[BIAS];
    for (int plane = 0; plane < third.out.length; plane++) {
      for (float value : third.out[plane]) {
        sum += weights[THIRD.end() + plane] * value;
      }
    }
    return sum;
  }

  /** Adds {@code slope} times the gradient. Call right after {@link #logOdds} on these features. */
  void addGradient(float[][] features, float slope, float[] gradient) {
    gradient[BIAS] += slope;
    for (int plane = 0; plane < third.out.length; plane++) {
      Arrays.fill(third.outGradient[plane], slope * weights[THIRD.end() + plane]);
      for (float value : third.out[plane]) {
        gradient[THIRD.end() + plane] += slope * value;
      }
    }
    THIRD.backward(weights, second.out, third, gradient, cleared(second.outGradient));
    SECOND.backward(weights, first.out, second, gradient, cleared(first.outGradient));
    FIRST.backward(weights, features, first, gradient, cleared(inputGradient));
  }

  private static float[][] cleared(float[][] planes) {
    for (float[] plane : planes) {
      Arrays.fill(plane, 0);
    }
    return planes;
  }
}
