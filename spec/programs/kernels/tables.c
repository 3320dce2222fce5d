/* Branchy integer loops over global tables: edit distance, a knapsack, shortest paths and a sort. */
#include <stdio.h>

enum { SIZE = 96 };
int count = SIZE, capacity = 900, gap = 2;
int weights[SIZE], worths[SIZE], best[1000], distances[SIZE][SIZE], edits[SIZE + 1][SIZE + 1], keys[SIZE * 8];
char first[SIZE], second[SIZE];

int edit_distance(void) {
  for (int i = 0; i <= count; i++) edits[i][0] = edits[0][i] = i * gap;
  for (int i = 1; i <= count; i++)
    for (int j = 1; j <= count; j++) {
      int cost = edits[i - 1][j - 1] + (first[i - 1] != second[j - 1]);
      if (edits[i - 1][j] + gap < cost) cost = edits[i - 1][j] + gap;
      if (edits[i][j - 1] + gap < cost) cost = edits[i][j - 1] + gap;
      edits[i][j] = cost;
    }
  return edits[count][count];
}

int knapsack(void) {
  for (int item = 0; item < count; item++)
    for (int room = capacity; room >= weights[item]; room--)
      if (best[room - weights[item]] + worths[item] > best[room])
        best[room] = best[room - weights[item]] + worths[item];
  return best[capacity];
}

int shortest_paths(int nodes) {
  for (int k = 0; k < nodes; k++)
    for (int i = 0; i < nodes; i++)
      for (int j = 0; j < nodes; j++)
        if (distances[i][k] + distances[k][j] < distances[i][j]) distances[i][j] = distances[i][k] + distances[k][j];
  return distances[1][nodes - 1];
}

int selection_sort(int length) {
  for (int i = 0; i < length; i++) {
    int least = i;
    for (int j = i + 1; j < length; j++)
      if (keys[j] < keys[least]) least = j;
    int key = keys[i];
    keys[i] = keys[least];
    keys[least] = key;
  }
  return keys[length / 2];
}

int main(void) {
  for (int i = 0; i < SIZE; i++) {
    weights[i] = i * 37 % 41 + 3;
    worths[i] = i * 53 % 97;
    first[i] = 'a' + i * i % 7;
    second[i] = 'a' + i * 5 % 7;
    for (int j = 0; j < SIZE; j++) distances[i][j] = (i * 131 + j * j * 17) % 251 + 1;
  }
  for (int i = 0; i < SIZE * 8; i++) keys[i] = i * 7919 % 1009;
  int distance = 0;
  for (int round = 0; round < 8; round++) distance += edit_distance();
  printf("%d %d %d %d\n", distance, knapsack(), shortest_paths(SIZE / 2), selection_sort(SIZE * 6));
  return 0;
}
