// SPDX-License-Identifier: GPL-2.0
//! As layers.c, in the standard library's generics.
use std::collections::HashMap;

struct Index(HashMap<String, u64>);

impl Index {
    #[inline(never)]
    fn add(&mut self, value: u64) {
        *self.0.entry((value % 500).to_string()).or_insert(0) += value;
    }
}

#[inline(never)]
fn order(values: &mut [u64]) {
    values.iter_mut().for_each(|value| *value = *value * 48271 % 2147483647);
    values.sort_unstable();
}

fn main() {
    let rounds: u32 = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut values: Vec<u64> = (1..2000).collect();
    let mut index = Index(HashMap::new());

    for _ in 0..rounds * 10 {
        order(&mut values);
        values.iter().take(500).for_each(|value| index.add(*value));
    }
}
