"""Small, sound files in several languages, for the text checks to damage."""

SOURCES = {
    "shelf.go": """\
package shelf

import "fmt"

// Count adds up the packets on a shelf.
func Count(packets []int) int {
	total := 0
	for _, n := range packets {
		// Lent packets are negative
		total += n
	}
	return total
}

func Label(name string, n int) string {
	if n > 0 && name != "" {
		return fmt.Sprintf("%s: %d Päckchen\\n", name, n)
	}
	return "Keine Päckchen übrig"
}
""",
    "src/shelf.rs": """\
use std::collections::HashMap;

pub struct Shelf {
    packets: HashMap<String, u32>,
}

impl Shelf {
    pub fn count(&self) -> u32 {
        // Every kind of seed counts
        self.packets.values().sum()
    }

    pub fn label(&self, name: &str) -> String {
        if self.count() > 0 && !name.is_empty() {
            return format!("{name} — 种子数量 {}\\n", self.count());
        }
        String::from("没有种子")
    }
}
""",
    "Shelf.java": """\
package shelf;

import java.util.List;

public class Shelf {
    private final List<Integer> packets = List.of(3, 4);

    public int count() {
        // Lent packets are negative
        return packets.stream().mapToInt(n -> n).sum();
    }

    public String label(String name) {
        if (count() > 0 && !name.isEmpty()) {
            return name + ": семена\\n";
        }
        return "Семян нет";
    }
}
""",
    "Shelf.kt": """\
package shelf

class Shelf(private val packets: List<Int>) {
    fun count(): Int {
        // Lent packets are negative
        return packets.sum()
    }

    fun label(name: String): String {
        if (count() > 0 && name.isNotEmpty()) {
            return "$name: sachets prêtés\\n"
        }
        return "Étagère vide"
    }
}
""",
    "Shelf.swift": """\
import Foundation

struct Shelf {
    var packets: [Int]

    func count() -> Int {
        // Lent packets are negative
        return packets.reduce(0, +)
    }

    func label(name: String) -> String {
        if count() > 0 && !name.isEmpty {
            return "\\(name): 種があります\\n"
        }
        return "種がありません"
    }
}
""",
    "lib/shelf.dart": """\
import 'dart:math';

class Shelf {
  final List<int> packets = [3, 4];

  int count() {
    // Lent packets are negative
    return max(packets.fold(0, (sum, n) => sum + n), 0);
  }

  String label(String name) {
    if (count() > 0 && name.isNotEmpty) {
      return '$name: ¡aún quedan!\\n';
    }
    return 'Estantería vacía';
  }
}
""",
    "shelf.c": """\
#include <stdio.h>

int count(const int *packets, int size) {
    int total = 0;
    // Lent packets are negative
    while (size--) total += packets[size];
    return total;
}

void label(const char *name, int n) {
    if (n > 0 && name) {
        printf("%s: %d × 5 g\\n", name, n);
    }
    puts("Store at 4 °C");
}
""",
    "Shelf.cs": """\
using System.Linq;

public class Shelf
{
    public int Count(int[] packets)
    {
        // Lent packets are negative
        return packets.Sum();
    }

    public string Label(string name, int n)
    {
        if (n > 0 && name != "") return name + ": påsar kvar\\n";
        return "Hyllan är tom";
    }
}
""",
    "shelf.php": """\
<?php

function count_packets(array $packets): int
{
    // Lent packets are negative
    return array_sum($packets);
}

function label(string $name, int $n): string
{
    if ($n > 0 && $name !== '') {
        return "$name: $n saquinhos disponíveis\\n";
    }
    return 'Não há sementes';
}
""",
    "shelf.rb": """\
class Shelf
  def count(packets)
    # Lent packets are negative
    packets.compact.sum
  end

  def label(name, n)
    if n > 0 && !name.empty?
      return format("%s: %d torebki nasion ✓\\n", name, n)
    end
    "Półka jest pusta"
  end
end
""",
    "shelf.py": """\
from collections import Counter


def count(packets):
    # Lent packets are negative
    total = Counter(packets).total()
    return max(total, 0)


def label(name, n):
    if n > 0 and name:
        return "{} → {} 🌱\\n".format(name, n)
    return "The shelf’s empty"
""",
    "src/shelf.mts": """\
export function count(packets: number[]): number {
  // Lent packets are negative
  return packets.reduce((sum, n) => sum + n, 0);
}

export function label(name: string, n: number): string {
  if (n > 0 && name) {
    return name.concat(": 씨앗 있음\\n");
  }
  return "씨앗 없음";
}
""",
    "src/Shelf.vue": """\
<template>
  <p v-if="n > 0 && name">{{ label(name) }}</p>
</template>

<script setup lang="ts">
const { name, n } = defineProps<{ name: string; n: number }>();

function label(kind: string) {
  // Lent packets are negative
  if (n > 0 && kind) return kind.concat(": Päckchen\\n");
  return "Keine Päckchen übrig";
}
</script>
""",
}

PLAIN = {
    "NOTES.md": "# Seed library\n\nBring the seeds back in autumn — dry, in paper.\n\n## Hours\n\n"
    "Saturdays from ten, at the café.\nClosed in January.\nAsk at the desk for the key.\n",
    "compose.yaml": "services:\n  shelf:\n    image: shelf:3 # für die Bücherei\n    restart: always\n"
    "    environment:\n      GREETING: Grüß Gott\n    ports:\n      - 8000:8000\n",
    "deploy.sh": "#!/bin/sh\nset -eu\ncd /srv/shelf && git pull --ff-only\necho 'Déploiement lancé'\n"
    "make install PREFIX=/srv\nsystemctl restart shelf\necho 'Terminé'\n",
}
