// Members and standard containers in loops, which reload their pointers and sizes once they are inlined.
#include <algorithm>
#include <cstdio>
#include <vector>

struct Filter {
  std::vector<float> taps;
  float gain;

  [[gnu::noinline]] void run(const std::vector<float> &in, std::vector<float> &out) const {
    for (size_t at = taps.size(); at < in.size(); at++) {
      float sum = 0;
      for (size_t tap = 0; tap < taps.size(); tap++) sum += taps[tap] * in[at - tap];
      out[at] = sum * gain;
    }
  }
};

struct Graph {
  std::vector<std::vector<int>> edges;
  std::vector<int> levels, queue;

  [[gnu::noinline]] int search(int start) {
    std::fill(levels.begin(), levels.end(), -1);
    size_t end = 0;
    levels[queue[end++] = start] = 0;
    for (size_t at = 0; at < end; at++)
      for (int next : edges[queue[at]])
        if (levels[next] < 0) levels[queue[end++] = next] = levels[queue[at]] + 1;
    return levels[queue[end - 1]];
  }
};

struct Bodies {
  std::vector<double> x, y, mass, pull;
  double softening;

  [[gnu::noinline]] void attract() {
    for (size_t i = 0; i < x.size(); i++) {
      double sum = 0;
      for (size_t j = 0; j < x.size(); j++) {
        double dx = x[j] - x[i], dy = y[j] - y[i];
        sum += mass[i] * mass[j] / (dx * dx + dy * dy + softening * softening);
      }
      pull[i] = sum;
    }
  }
};

int main() {
  Filter filter{std::vector<float>(24, 0.04f), 1.5f};
  std::vector<float> signal(6000), filtered(6000);
  for (size_t at = 0; at < signal.size(); at++) signal[at] = at * 31 % 101;
  filter.run(signal, filtered);

  const int nodes = 500;
  Graph graph{std::vector<std::vector<int>>(nodes), std::vector<int>(nodes), std::vector<int>(nodes)};
  for (int edge = 0; edge < nodes * 6; edge++) graph.edges[edge % nodes].push_back((edge * edge + edge / 7) % nodes);
  int depths = 0;
  for (int start = 0; start < 40; start++) depths += graph.search(start);

  Bodies bodies{{signal.begin(), signal.begin() + 300}, {filtered.begin(), filtered.begin() + 300}, {}, {}, 0.5};
  bodies.pull = bodies.mass = bodies.x;
  bodies.attract();
  std::sort(signal.begin(), signal.end());
  std::printf("%g %d %.9g %g\n", filtered[999], depths, bodies.pull[99], signal[2500]);
}
