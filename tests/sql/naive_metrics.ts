// The metrics written out row by row from their definitions, sharing nothing with sql/.

const Z = 1.959963984540054;
const sum = (values, of = (value) => value) => values.reduce((total, value, index) => total + of(value, index), 0);
const mean = (values, of = (value) => value) => (values.length ? sum(values, of) / values.length : null);
const clamp = (value) => Math.min(1, Math.max(0, value));
const snap = (p) => Math.round(p * 1e12) / 1e12;
const loss = ({ p, y }) => (y - p) ** 2;
const worstLoss = (row) => (row.y === null ? Math.max(row.p, 1 - row.p) ** 2 : loss(row));
const bestLoss = (row) => (row.y === null ? Math.min(row.p, 1 - row.p) ** 2 : loss(row));
const resolved = (rows) => rows.filter(({ y }) => y !== null);
const groups = (rows, keyOf) => [...Map.groupBy(rows, keyOf).values()];

/** One row per episode and source. `events` are in the order in which they were appended. */
export function naiveForecasts(events) {
  const current = new Map();
  for (const event of events) {
    if (event.type !== "outcome" || (event.outcome_path ?? "actual") !== "actual") continue;
    const rival = current.get(event.episode_id)?.outcome_cycle ?? -1;
    if ((event.outcome_cycle ?? -1) >= rival) current.set(event.episode_id, event);
  }
  return events.filter(({ type }) => type === "episode").flatMap((episode) => {
    const y = { success: 1, failure: 0 }[current.get(episode.episode_id)?.outcome] ?? null;
    const value = episode.predicted_success ?? (episode.predicted_error == null ? null : 1 - episode.predicted_error);
    const stated = value === null ? [] : [{ source: episode.prediction_source, kind: "probability", value }];
    const listed = (episode.signals ?? []).filter(({ kind, source }) =>
      kind !== "feature" && source !== stated[0]?.source
    );
    return [...stated, ...listed].map(({ source, kind, value }) => {
      const p = kind === "probability" ? snap(value) : null;
      return { ...episode, signal_source: source, p, score: p ?? value, y };
    });
  });
}

export function binOf(p, closed = "left") {
  const edges = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
  return edges.filter((edge) => (closed === "left" ? p >= edge : p > edge)).length;
}

const tasksOf = (rows) => groups(rows, (row, index) => row.task_id ?? index);

/** Kish's design effect: the mean size of a row's own task. */
function fullEffect(rows) {
  return rows.length ? sum(tasksOf(rows), (task) => task.length ** 2) / rows.length : 1;
}

/** The design effect of the mean of `valueOf`, as design-notes/metrics.md states it. */
function effect(rows, valueOf, reach = 0.5) {
  const [full, centre] = [fullEffect(rows), mean(rows, valueOf)];
  const byRow = sum(rows, (row) => (valueOf(row) - centre) ** 2);
  const byTask = sum(tasksOf(rows), (task) => sum(task, (row) => valueOf(row) - centre) ** 2);
  const corrected = (byTask + (full * reach) ** 2) / (byRow + full * reach ** 2) * (1 + 5 * full / rows.length);
  return full === 1
    ? 1
    : Math.max(1, byRow > 1e-10 && byTask / byRow > full ? byTask / byRow : 1, Math.min(full, corrected));
}

function eceEffect(scored, closed) {
  const residual = ({ p, y }) => y - p;
  const gapAround = ({ p }) => sum(scored.filter((row) => binOf(row.p, closed) === binOf(p, closed)), residual);
  const signed = new Map(scored.map((row) => [row, gapAround(row) < -1e-9 ? -residual(row) : residual(row)]));
  return Math.max(effect(scored, residual), effect(scored, (row) => signed.get(row)));
}

const nEffectiveOf = (scored) => scored.length / effect(scored, ({ y }) => y);

/** The least n above the present one at which `holds`, by bisection. */
function leastN(n, holds) {
  let [low, high] = [n, 1e15];
  if (!n || !holds(high)) return null;
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (holds(middle)) high = middle;
    else low = middle;
  }
  return high;
}

function wilson(scored) {
  if (scored.length === 0) return { success_rate: null, wilson_low: null, wilson_high: null };
  const success_rate = mean(scored, ({ y }) => y);
  const n = nEffectiveOf(scored);
  const s = success_rate * n;
  const end = (sign) => (s + Z * Z / 2 + sign * Z * Math.sqrt(s * (n - s) / n + Z * Z / 4)) / (n + Z * Z);
  return { success_rate, wilson_low: end(-1), wilson_high: end(1) };
}

/** The Brier score after pooling adjacent violators. */
function recalibratedBrier(scored) {
  const pools = [];
  for (const tied of groups(scored.toSorted((a, b) => a.score - b.score), ({ score }) => score)) {
    pools.push(tied.map(({ y }) => y));
    while (pools.length > 1 && mean(pools.at(-2)) > mean(pools.at(-1))) pools.push([...pools.pop(), ...pools.pop()]);
  }
  return sum(pools, (pool) => sum(pool, (y) => (y - mean(pool)) ** 2)) / scored.length;
}

/** Bounds on the ECE of rows, some of which may be unresolved, and the verdict that they allow. */
function eceBounds(rows, closed, withinModels = 0) {
  const bins = groups(rows, ({ p }) => binOf(p, closed));
  const ranges = bins.map((bin) => [0, 1].map((guess) => sum(bin, ({ p, y }) => (y ?? guess) - p)));
  const least = sum(ranges, ([low, high]) => (low > 0 ? low : high < 0 ? -high : 0)) / rows.length;
  const most = sum(ranges, (ends) => Math.max(...ends.map(Math.abs))) / rows.length;
  const [scored, own] = [resolved(rows), eceEffect(resolved(rows), closed)];
  const inflation = own + Math.max(0, fullEffect(rows) - own) * (1 - scored.length / rows.length);
  const variances = bins.map((bin) => inflation * Math.max(sum(bin, worstLoss), sum(bin, ({ p }) => p * (1 - p))));
  const noise = (0.8 * sum(variances, Math.sqrt) + 1.2 * Math.sqrt(sum(variances))) / rows.length;
  const lowAt = (n) => least - noise * Math.sqrt(rows.length / n);
  const highAt = (n, ece = Math.max(most, withinModels)) =>
    ece + 1.645 * Math.sqrt(mean(rows, worstLoss) * inflation / n) + 3 * inflation / n;
  const [low, high] = [clamp(lowAt(rows.length)), clamp(highAt(rows.length, most))];
  const nTasks = tasksOf(scored).length;
  const n_needed = leastN(rows.length, (n) => n * nTasks >= 30 * rows.length && (lowAt(n) > 0.05 || highAt(n) < 0.05));
  const verdict = low > 0.05
    ? "miscalibrated"
    : highAt(rows.length) < 0.05
    ? "calibrated_within_tolerance"
    : "insufficient_evidence";
  return {
    least,
    most,
    noise: noise / Math.sqrt(inflation),
    low,
    high,
    n_needed,
    verdict: nTasks < 30 ? "insufficient_evidence" : verdict,
  };
}

function calibration(scored, closed, within) {
  const n = scored.length;
  const nEffective = n / effect(scored, loss, 0.3);
  const bounds = eceBounds(scored, closed, within?.ece);
  const brier = mean(scored, loss);
  const centre = (brier * nEffective + 2) / (nEffective + 4);
  const second = (mean(scored, (row) => loss(row) ** 2) * nEffective + 2) / (nEffective + 4);
  const margin = Z * Math.sqrt((second - centre ** 2) / (nEffective + 4));
  const rate = mean(scored, ({ y }) => y);
  const given = scored.map(({ p, y }) => (y ? p : 1 - p));
  const variance = effect(scored, ({ p, y }) => (y - p) * (1 - 2 * p)) *
    sum(scored, ({ p }) => (1 - 2 * p) ** 2 * p * (1 - p));
  const debiased = (bin) => {
    const binRate = mean(bin, ({ y }) => y);
    return bin.length * (mean(bin, ({ p, y }) => y - p) ** 2 - binRate * (1 - binRate) / (bin.length - 1));
  };
  return {
    mean_confidence: mean(scored, ({ p }) => p),
    brier,
    brier_low: clamp(centre - margin),
    brier_high: clamp(centre + margin),
    brier_skill: rate % 1 ? 1 - brier / (rate * (1 - rate)) : null,
    ece: bounds.least,
    ece_low: bounds.low,
    ece_high: bounds.high,
    verdict: bounds.verdict,
    n_needed: bounds.verdict === "insufficient_evidence" ? bounds.n_needed : null,
    mcb: brier - recalibratedBrier(scored),
    log_loss: given.includes(0) ? null : mean(given, (p) => -Math.log(p)),
    log_loss_clipped: mean(given, (p) => -Math.log(Math.min(1 - 2 ** -52, Math.max(2 ** -52, p)))),
    ce2_debiased: sum(groups(scored, ({ p }) => binOf(p, closed)).filter((bin) => bin.length > 1), debiased) / n,
    spiegelhalter_z: variance ? sum(scored, ({ p, y }) => (y - p) * (1 - 2 * p)) / Math.sqrt(variance) : null,
  };
}

function missingOutcomeBounds(rows, closed, within) {
  const scored = resolved(rows);
  const bounds = eceBounds(rows, closed, within?.eceMax);
  return {
    n_certain_wrong: scored.filter((row) => Math.abs(row.y - row.p) === 1).length,
    bin_counts: Array.from({ length: 10 }, (_, bin) => scored.filter(({ p }) => binOf(p, closed) === bin).length),
    brier_min: mean(rows, bestLoss),
    brier_max: mean(rows, worstLoss),
    ece_min: bounds.least,
    ece_max: bounds.most,
    worst_case_verdict: bounds.verdict,
  };
}

function ranking(scored, within) {
  const [failures, successes] = [0, 1].map((label) => scored.filter(({ y }) => y === label));
  if (!failures.length || !successes.length) return {};
  const wins = (success, failure) => (Math.sign(success.score - failure.score) + 1) / 2;
  const v = successes.map((success) => mean(failures, (failure) => wins(success, failure)));
  const w = failures.map((failure) => mean(successes, (success) => wins(success, failure)));
  const auroc = mean(v);
  const nRarerTasks = Math.min(tasksOf(successes).length, tasksOf(failures).length);
  const holdsWithin = (n) =>
    !within || (within.auroc !== null && within.weak === null && Math.abs(auroc - 0.5) > 1e-12 &&
      Math.sign(auroc - 0.5) * (within.auroc - 0.5) > 1e-12 + Z * within.se * Math.sqrt(scored.length / n));
  const neededAt = (se) =>
    leastN(scored.length, (n) =>
      n * nRarerTasks >= 30 * scored.length && holdsWithin(n) &&
      (auroc % 1 === 0 ||
        Math.abs(Math.log(auroc / (1 - auroc))) > 1e-12 + Z * se * Math.sqrt(scored.length / n) / auroc / (1 - auroc)));
  if (v.length < 2 || w.length < 2) return { auroc, ranking_n_needed: neededAt(0) };
  const varianceOfMean = (values) => sum(values, (value) => (value - auroc) ** 2) / (values.length - 1) / values.length;
  const pulls = new Map(
    [[successes, v], [failures, w]].flatMap(([rows, placements]) =>
      rows.map((row, index) => [row, (placements[index] - auroc) * Math.min(v.length, w.length) / rows.length])
    ),
  );
  const auroc_se = Math.sqrt(effect(scored, (row) => pulls.get(row), 0.3) * (varianceOfMean(v) + varianceOfMean(w)));
  const [auroc_low, auroc_high] = [-Z, Z].map((z) =>
    auroc_se > 1e-12 ? 1 / (1 + Math.exp(-Math.log(auroc / (1 - auroc)) - z * auroc_se / auroc / (1 - auroc))) : null
  );
  const figures = { auroc, auroc_se, auroc_low, auroc_high };
  const unsettled = { ...figures, ranking_n_needed: neededAt(auroc_se) };
  if (nRarerTasks < 30 || !holdsWithin(scored.length)) return unsettled;
  if (auroc === 1 || auroc_low > 0.5) return { ...figures, ranking_verdict: "better_than_chance" };
  return auroc === 0 || (auroc_high ?? 1) < 0.5 ? { ...figures, ranking_verdict: "inverted" } : unsettled;
}

/** The figures within each model, where a slice has outcomes of several. */
function withinModels(rows, closed, isProbability) {
  const models = groups(rows, ({ model }) => model ?? null).filter((own) => resolved(own).length).map((own) => {
    const scored = resolved(own);
    const [n, rate] = [scored.length, mean(scored, ({ y }) => y)];
    const midRank = ({ score }) => sum(scored, (other) => (Math.sign(score - other.score) + 1) / 2) + 0.5;
    // The variance of the successes' rank sum over every way of dealing out the outcomes.
    const rankSum = n > 1
      ? n * rate * (1 - rate) / (n - 1) * sum(scored, (row) => (midRank(row) - (n + 1) / 2) ** 2)
      : 0;
    return {
      ...{ name: own[0].model ?? "(no model)", own, scored, rate, auroc: ranking(scored).auroc },
      ...{ weight: n * n * rate * (1 - rate) / (n + 1), variance: rankSum / (n + 1) ** 2 },
      inflation: effect(scored, ({ y }) => y),
    };
  });
  if (models.length < 2) return;
  const rateOf = (row) => models.find(({ own }) => own.includes(row)).rate;
  const inflation = effect(resolved(rows), (row) => row.y - rateOf(row));
  const ranked = models.filter(({ weight }) => weight > 0);
  const weight = sum(ranked, (model) => model.weight);
  // Normal quantiles at 0.025 / 2 and 0.025 / 3.
  const z = { 2: 2.2414, 3: 2.394 }[models.length];
  const margin = (model) => z * Math.sqrt(model.variance * model.inflation + 1 / 16) / model.weight;
  const [weak] = ranked.filter((model) =>
    model.auroc - margin(model) < 0.5 && model.auroc + margin(model) < ranking(resolved(rows)).auroc
  ).sort((a, b) => a.auroc + margin(a) - b.auroc - margin(b));
  const within = {
    auroc: weight ? sum(ranked, (model) => model.weight * model.auroc) / weight : null,
    se: Math.sqrt(sum(ranked, (model) => model.variance) * inflation + 1 / 16) / weight,
    weak: weak?.name ?? null,
  };
  const columns = within.auroc === null ? {} : {
    auroc_within_models: within.auroc,
    auroc_within_models_low: clamp(within.auroc - Z * within.se),
    auroc_within_models_high: clamp(within.auroc + Z * within.se),
    weak_model: within.weak,
  };
  if (!isProbability) return { ...within, columns };
  const [miscalibrated_model] = models.filter(({ scored, inflation }) => {
    const { least, noise } = eceBounds(scored, closed);
    return tasksOf(scored).length >= 30 && least - noise * Math.sqrt(inflation) > 0.05;
  }).map(({ name }) => name).sort();
  const meanEce = (parts) => sum(parts, (part) => part.length * eceBounds(part, closed).most) / parts.flat().length;
  const [ece, eceMax] = [meanEce(models.map(({ scored }) => scored)), meanEce(models.map(({ own }) => own))];
  const bounds = miscalibrated_model ? { ece: 1, eceMax: 1 } : { ece, eceMax };
  return { ...within, ...bounds, columns: { ...columns, ece_within_models: ece, miscalibrated_model } };
}

/** The rows of `risk_coverage` for one slice. */
export function naiveRiskCoverage(rows) {
  const scored = resolved(rows);
  return [...new Set(scored.map(({ score }) => score))].sort((a, b) => b - a).map((threshold) => {
    const kept = scored.filter(({ score }) => score >= threshold);
    const n_errors = sum(kept, ({ y }) => 1 - y);
    const [coverage, risk] = [kept.length / scored.length, n_errors / kept.length];
    const episode_coverage = mean(rows, ({ score }) => score >= threshold);
    return { threshold, n_kept: kept.length, n_errors, coverage, risk, episode_coverage };
  });
}

function riskAreas(scored) {
  const n = scored.length;
  const areas = { aurc: 0, aurc_trapezoid: 0, augrc: 0 };
  let before = { n_kept: 0, n_errors: 0 };
  for (const point of naiveRiskCoverage(scored)) {
    const [g, e] = [point.n_kept - before.n_kept, point.n_errors - before.n_errors];
    for (let j = 1; j <= g; j++) areas.aurc += (before.n_errors + j * e / g) / (before.n_kept + j) / n;
    areas.aurc_trapezoid += g / n * (point.risk + (before.risk ?? point.risk)) / 2;
    areas.augrc += g * (before.n_errors + e / 2) / n / n;
    before = point;
  }
  return areas;
}

/** The figures of one slice. One that is left out is undefined, and so must be null in SQL. */
export function naiveMetrics(rows, closed = "left") {
  const scored = resolved(rows);
  const isProbability = rows.every(({ p }) => p !== null);
  const n_success = sum(scored, ({ y }) => y);
  const unc = n_success * (scored.length - n_success) / scored.length ** 2;
  const within = withinModels(rows, closed, isProbability);
  return {
    n_models: new Set(scored.map(({ model }) => model ?? null)).size,
    ...within?.columns,
    n_episodes: rows.length,
    n: scored.length,
    n_effective: nEffectiveOf(scored),
    n_tasks: tasksOf(scored).length,
    n_routes: new Set(rows.flatMap(({ route }) => route ?? [])).size,
    n_success,
    n_distinct: new Set(scored.map(({ score }) => score)).size,
    n_synthetic: rows.filter((row) => row.is_synthetic).length,
    is_synthetic: rows.some((row) => row.is_synthetic),
    kind: isProbability ? "probability" : "rank",
    outcome_coverage: scored.length / rows.length,
    success_rate_min: mean(rows, ({ y }) => y ?? 0),
    success_rate_max: mean(rows, ({ y }) => y ?? 1),
    verdict: "insufficient_evidence",
    worst_case_verdict: "insufficient_evidence",
    ranking_verdict: "insufficient_evidence",
    ...wilson(scored),
    ...ranking(scored, within),
    ...(scored.length ? { unc, dsc: unc - recalibratedBrier(scored), ...riskAreas(scored) } : {}),
    ...(isProbability ? missingOutcomeBounds(rows, closed, within) : {}),
    ...(isProbability && scored.length ? calibration(scored, closed, within) : {}),
  };
}

/** The rows of `calibration_bins` for one slice. */
export function naiveBins(rows) {
  if (rows.some(({ p }) => p === null)) return [];
  return groups(rows.toSorted((a, b) => a.p - b.p), ({ p }) => binOf(p)).map((members) => {
    const [bin, scored] = [binOf(members[0].p), resolved(members)];
    return {
      bin,
      bin_low: bin / 10,
      bin_high: (bin + 1) / 10,
      n_episodes: members.length,
      n: scored.length,
      n_effective: nEffectiveOf(scored),
      outcome_coverage: scored.length / members.length,
      n_success: sum(scored, ({ y }) => y),
      mean_confidence: mean(scored, ({ p }) => p),
      ...wilson(scored),
    };
  });
}
