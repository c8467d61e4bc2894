//! Joins the sites of a problem by their edges, and by the attacks that were seen.

use foldhash::{HashMap, HashMapExt};

use super::site::{Channel, Neighbour};
use super::{Problem, hazard};
use crate::evidence::Alert;
use crate::inference::posterior::priors;

impl Problem<'_> {
    pub(super) fn connect_sites(&mut self, alerts: &[&Alert]) {
        let mut channels: Vec<(usize, usize, Channel)> = Vec::new();
        for (from, site) in self.sites.iter().enumerate() {
            let until = site.examined.stops as u16;
            for (target, probability) in self.topology.targets(site.host).iter() {
                if let Some(to) = self.place(target).filter(|_| probability > 0.0) {
                    let hazard = hazard(probability);
                    channels.push((from, to, Channel { hazard, until, ..Channel::default() }));
                }
            }
        }
        channels.extend(self.attacks(alerts));

        for (from, to, channel) in channels {
            let none = Channel::default();
            self.sites[from].neighbours.push(Neighbour {
                site: to,
                inbound: none,
                outbound: channel,
            });
            self.sites[to].neighbours.push(Neighbour {
                site: from,
                inbound: channel,
                outbound: none,
            });
        }
        for site in &mut self.sites {
            site.neighbours.sort_by_key(|neighbour| neighbour.site);
            site.neighbours.dedup_by(|more, kept| {
                let is_same = more.site == kept.site;
                if is_same {
                    kept.inbound = merged(kept.inbound, more.inbound);
                    kept.outbound = merged(kept.outbound, more.outbound);
                }
                is_same
            });
        }
    }

    /// The first seen attack of each site on each other.
    fn attacks(&self, alerts: &[&Alert]) -> Vec<(usize, usize, Channel)> {
        let mut attacks: Vec<(usize, usize, usize)> = (alerts.iter())
            .filter_map(|alert| {
                let slot = self.grid().slot(self.evidence.tick(alert.at));
                Some((self.place(alert.host)?, self.place(alert.target?)?, slot))
            })
            .filter(|attack| attack.0 != attack.1)
            .collect();
        attacks.sort_unstable();
        attacks.dedup_by_key(|attack| (attack.0, attack.1));
        let mut targets: HashMap<usize, f32> = HashMap::new();
        attacks.iter().for_each(|attack| *targets.entry(attack.0).or_default() += 1.0);
        (attacks.into_iter())
            .map(|(from, to, slot)| {
                let attack =
                    priors::ATTACK_HAZARD * (priors::AIMED_ATTACKS / targets[&from]).min(1.0);
                (from, to, Channel { attack_slot: slot as u16, attack, ..Channel::default() })
            })
            .collect()
    }
}

/// At most one of the two has an edge, and at most one an attack.
fn merged(a: Channel, b: Channel) -> Channel {
    Channel {
        hazard: a.hazard + b.hazard,
        until: a.until + b.until,
        attack_slot: a.attack_slot + b.attack_slot,
        attack: a.attack + b.attack,
    }
}
