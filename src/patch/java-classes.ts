/** The classes of Java's standard library that code most often uses, by their package. */
const classesByPackage: Record<string, string> = {
  'java.util':
    'ArrayDeque ArrayList Arrays BitSet Collection Collections Comparator Deque EnumMap EnumSet HashMap HashSet Iterator ' +
    'LinkedHashMap LinkedHashSet LinkedList List Locale Map NoSuchElementException Objects Optional PriorityQueue Queue ' +
    'Random Set StringJoiner TreeMap TreeSet UUID',
  'java.util.function': 'BiConsumer BiFunction Consumer Function Predicate Supplier UnaryOperator',
  'java.util.stream': 'Collectors IntStream Stream',
  'java.util.regex': 'Matcher Pattern',
  'java.util.concurrent': 'Callable CompletableFuture ConcurrentHashMap TimeUnit',
  'java.util.concurrent.atomic': 'AtomicBoolean AtomicInteger AtomicLong AtomicReference',
  'java.math': 'BigDecimal BigInteger RoundingMode',
  'java.time': 'Duration Instant LocalDate LocalDateTime ZoneId ZonedDateTime',
  'java.io': 'IOException InputStream OutputStream Reader Serializable UncheckedIOException Writer',
  'java.nio.charset': 'Charset StandardCharsets',
};

export function standardClassPackage(name: string): string | undefined {
  return Object.keys(classesByPackage).find((home) => classesByPackage[home]?.split(' ').includes(name));
}
