import type { MetricMeter } from '@temporalio/common';
import { METRICS, type Measurement, measurements } from '../src/store/metrics.ts';

/** Adds oncely's own metrics to the Prometheus endpoint of Temporal's runtime. */
export function exportMetrics(meter: MetricMeter): void {
  const recorders = new Map<string, (measurement: Measurement) => void>();
  for (const [name, { kind, description }] of Object.entries(METRICS)) {
    if (kind === 'counter') {
      const counter = meter.createCounter(`oncely_${name}`, undefined, description);
      recorders.set(name, ({ value, tags }) => counter.add(value, tags));
    } else {
      const histogram = meter.createHistogram(`oncely_${name}_${kind}`, 'int', undefined, description);
      recorders.set(name, ({ value, tags }) => histogram.record(Math.max(Math.round(value), 0), tags));
    }
  }
  measurements.subscribe((message) => recorders.get((message as Measurement).name)?.(message as Measurement));
}
