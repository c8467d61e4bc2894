// Made-up outbreaks for the tests and the screenshots.

/**
 * A silent hub whose three neighbours are reported, and then a host behind one of them. The model
 * is given, so that the story does not hang on what so few reports can teach.
 * @param {string} hub
 */
export function silentHub(hub = "vpn") {
  const spokes = ["ws-1", "ws-2", "ws-3"];
  const pairs = [...spokes.map((spoke) => [hub, spoke]), ["ws-3", "files"], ["files", "backup"]];
  return {
    edges: pairs.map(([source, target]) => ({ source, target, probability: 0.4 })),
    model: {
      spread_rate: 1,
      detection_delay: 0,
      false_negative_rate: 0.2,
      false_alarm_rate: 0.002,
      missing_edge_rate: 0,
    },
    reports: [
      { host: "ws-1", tick: 10 },
      { host: "ws-2", tick: 11 },
      { host: "ws-3", tick: 11 },
      { host: "files", tick: 14 },
    ],
  };
}

/**
 * A worm in a company of teams and servers, until `size` hosts have it. A tick is a minute. The
 * sensors miss three hosts in ten, and raise one false alarm before it all begins.
 * @param {number} size
 */
export function companyOutbreak(size, seed = 1) {
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const edges = company(Math.max(300, 3 * size), random);
  const infected = new Map([["ws-0101", 0]]);
  let now = 0;
  while (infected.size < size) {
    now += 1;
    for (const { source, target, probability } of edges) {
      const [carrier, victim] = infected.has(source) ? [source, target] : [target, source];
      const isExposed = (infected.get(carrier) ?? now) < now && !infected.has(victim);
      if (isExposed && infected.size < size && random() < probability) infected.set(victim, now);
    }
  }

  /** @param {number} tick */
  const time = (tick) => new Date(Date.UTC(2027, 0, 4, 9, tick)).toISOString();
  const alerts = [...infected]
    .map(([host, tick]) => ({ host, tick: tick + Math.floor(3 * random()) }))
    .filter(({ tick }) => random() < 0.7 && tick <= now)
    .concat({ host: "ws-0250", tick: -3 })
    .map(({ host, tick }) => ({ host, time: time(tick), signature: "SMB exploit attempt" }));
  return { edges, reports: [...alerts, { hosts: [], time: time(now) }] };
}

/**
 * @param {number} workstations
 * @param {() => number} random
 */
function company(workstations, random) {
  /** @param {number} index */
  const name = (index) => `ws-${String(Math.floor(index)).padStart(4, "0")}`;
  return Array.from({ length: workstations }, (_, index) => {
    const [source, team] = [name(index), Math.floor(index / 12)];
    return [
      { source, target: name(12 * (team + random())), probability: 0.15 },
      { source, target: `files-${team}`, probability: 0.06 },
      { source, target: name(workstations * random()), probability: 0.02 },
    ];
  })
    .flat()
    .filter(({ source, target }) => source !== target);
}
