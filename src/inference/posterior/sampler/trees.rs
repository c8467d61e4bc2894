//! Splits the sites at random into trees with no edge inside but their own, each of which can be
//! redrawn exactly. The split never looks at the state, so it cannot bias the chains.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::lanes::Random;
use crate::inference::posterior::problem::site::{Neighbour, Site};

/// A site in a tree. Parents come before their children.
#[derive(Clone, Copy)]
pub struct Member {
    pub site: usize,
    /// Its parent's place in the tree, and the edges as the parent has them.
    pub parent: Option<(usize, Neighbour)>,
}

pub struct Trees {
    seeds: Vec<usize>,
    /// The last split in which each site was used.
    used: Vec<u32>,
    /// For each site, the last tree that touched it, and how many of that tree's members do.
    touched: Vec<(u32, u32)>,
    splits: u32,
    trees: u32,
    frontier: Vec<Member>,
    tree: Vec<Member>,
}

impl Trees {
    pub fn new(sites: usize) -> Self {
        Self {
            seeds: Vec::new(),
            used: vec![0; sites],
            touched: vec![(0, 0); sites],
            splits: 0,
            trees: 0,
            frontier: Vec::new(),
            tree: Vec::new(),
        }
    }

    /// Begins a new split.
    pub fn shuffle(&mut self, sites: &[Site], random: &mut Random) {
        self.splits += 1;
        self.seeds.clear();
        self.seeds.extend(0..sites.len());
        self.seeds.shuffle(random);
        // A hub can seldom join a tree that has begun, so the first tree begins at a random edge.
        let last = self.seeds.len() - 1;
        let neighbours = &sites[self.seeds[last]].neighbours;
        if !neighbours.is_empty() {
            self.seeds.push(neighbours[random.random_range(0..neighbours.len())].site);
        }
    }

    /// The next tree of the split, of up to `most` sites.
    pub fn next(&mut self, sites: &[Site], most: usize, random: &mut Random) -> Option<&[Member]> {
        let seed =
            std::iter::from_fn(|| self.seeds.pop()).find(|&s| self.used[s] != self.splits)?;
        self.trees += 1;
        self.tree.clear();
        self.frontier.clear();
        self.frontier.push(Member { site: seed, parent: None });
        while self.tree.len() < most && !self.frontier.is_empty() {
            let member = self.frontier.swap_remove(random.random_range(0..self.frontier.len()));
            if member.parent.is_some() && self.touched[member.site].1 > 1 {
                continue;
            }
            self.used[member.site] = self.splits;
            for neighbour in &sites[member.site].neighbours {
                let touched = &mut self.touched[neighbour.site];
                *touched = (self.trees, if touched.0 == self.trees { touched.1 + 1 } else { 1 });
                if touched.1 == 1 && self.used[neighbour.site] != self.splits {
                    let parent = Some((self.tree.len(), *neighbour));
                    self.frontier.push(Member { site: neighbour.site, parent });
                }
            }
            self.tree.push(member);
        }
        Some(&self.tree)
    }
}
