// The parts of C++ that give unusual IR: exceptions, virtual calls, member pointers, comdats and guarded statics.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};

struct Named {
  std::string name = "a name too long for the small-string buffer";
  virtual ~Named() { std::printf("~%zu ", name.size()); }
};

struct Square : Named, Shape {
  double side;
  explicit Square(double side) : side(side) {
    if (side < 0) throw std::invalid_argument("negative side");
  }
  double area() const override { return side * side; }
};

template <typename Number> static std::tuple<Number, Number, bool> divide(Number a, Number b) {
  return {a / b, a % b, a % b == 0};
}

static int next_ticket() {
  static std::vector<int> tickets{3, 1, 4};
  tickets.push_back(tickets.back() + 2);
  return tickets.back();
}

int main(int argc, char **) {
  std::vector<std::unique_ptr<Shape>> shapes;
  try {
    for (double side = 3; side > -3; side -= argc) shapes.push_back(std::make_unique<Square>(side));
  } catch (const std::logic_error &error) {
    std::printf("%s\n", error.what());
  }
  double (Shape::*measure)() const = &Shape::area;
  std::map<std::string, double> areas;
  for (auto &shape : shapes) areas["square " + std::to_string(next_ticket())] = (*shape.*measure)();
  for (auto &entry : areas) std::printf("%s: %g\n", entry.first.c_str(), entry.second);

  std::vector<long> numbers(40);
  std::generate(numbers.begin(), numbers.end(), [state = 12345L]() mutable { return state = state * 48271 % 65537; });
  std::function<bool(long, long)> by_remainder = [&](long a, long b) { return a % (argc + 96) < b % (argc + 96); };
  std::sort(numbers.begin(), numbers.end(), by_remainder);
  auto result = divide(numbers.front(), 7L);
  std::printf("%ld %ld %d\n", std::get<0>(result), std::get<1>(result), std::get<2>(result));
  std::printf("%d\n", dynamic_cast<Named *>(shapes[0].get()) != nullptr);
}
