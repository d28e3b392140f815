package drover.mapreduce;

import static java.util.Comparator.comparingDouble;

import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileSplit;

/** Deals the bytes of text files out among a number of maps. */
final class Shares {

  /**
   * The step's own inputs, qualified. Only within one of these does a file's name mean nothing to a
   * mapper.
   */
  static final List<Path> POOLS = new ArrayList<>();

  private final List<FileStatus> files = new ArrayList<>();
  private long bytes;

  /** How many maps it has, and could have at most. */
  private int maps = 1;

  private long capacity;

  /** The first piece of each map's share. */
  static List<FileSplit> splits(List<FileStatus> files, Configuration job, Predicate<Path> canSplit)
      throws IOException {
    Map<Path, Shares> groups = new LinkedHashMap<>();
    for (FileStatus file : files) {
      if (file.isDirectory()) {
        throw new IOException("Not a file: " + file.getPath());
      }
      if (file.getLen() > 0) {
        Path pool =
            POOLS.stream()
                .filter(it -> file.getPath().toString().startsWith(it + "/"))
                .findFirst()
                .orElse(file.getPath());
        Shares group = groups.computeIfAbsent(pool, absent -> new Shares());
        group.files.add(file);
        group.bytes += file.getLen();
        group.capacity += canSplit.test(file.getPath()) ? file.getLen() : 1;
      }
    }
    apportion(groups.values(), job.getInt(Lines.MAPS, 1));
    List<FileSplit> splits = new ArrayList<>();
    for (Shares group : groups.values()) {
      for (List<FileSplit> share : group.cut(canSplit)) {
        splits.add(note(share, job));
      }
    }
    // A mapper's `cleanup` may write rows even if there are none to read.
    if (splits.isEmpty() && !files.isEmpty()) {
      splits.add(new FileSplit(files.get(0).getPath(), 0, 0, new String[0]));
    }
    return splits;
  }

  /** Each further map goes to the group whose maps have most to read. */
  private static void apportion(Collection<Shares> groups, int maps) {
    PriorityQueue<Shares> neediest =
        new PriorityQueue<>(comparingDouble((Shares it) -> -(double) it.bytes / it.maps));
    neediest.addAll(groups);
    for (int left = maps - groups.size(); left > 0 && !neediest.isEmpty(); ) {
      Shares group = neediest.poll();
      if (group.maps < group.capacity) {
        group.maps++;
        left--;
        neediest.add(group);
      }
    }
  }

  /** Each share takes an even part of what is left, but leaves something for every later one. */
  private List<List<FileSplit>> cut(Predicate<Path> canSplit) {
    List<List<FileSplit>> shares = new ArrayList<>();
    int index = 0;
    long start = 0;
    for (int later = maps - 1; later >= 0; later--) {
      List<FileSplit> share = new ArrayList<>();
      for (long wanted = Math.max(1, bytes / (later + 1)); wanted > 0 && capacity > later; ) {
        FileStatus file = files.get(index);
        boolean isSplittable = canSplit.test(file.getPath());
        long length =
            isSplittable
                ? Math.min(file.getLen() - start, Math.min(wanted, capacity - later))
                : file.getLen();
        share.add(new FileSplit(file.getPath(), start, length, new String[0]));
        wanted -= length;
        bytes -= length;
        capacity -= isSplittable ? length : 1;
        start += length;
        if (start == file.getLen()) {
          index++;
          start = 0;
        }
      }
      shares.add(share);
    }
    return shares;
  }

  /** Returns the first piece, with the hosts that hold it, and notes the others under its name. */
  private static FileSplit note(List<FileSplit> share, Configuration job) throws IOException {
    FileSplit first = share.get(0);
    List<String> words = new ArrayList<>();
    for (FileSplit piece : share.subList(1, share.size())) {
      words.add(encode(piece.getPath()) + " " + piece.getLength());
    }
    job.setStrings(key(first), words.toArray(new String[0]));
    BlockLocation[] blocks =
        first
            .getPath()
            .getFileSystem(job)
            .getFileBlockLocations(first.getPath(), first.getStart(), 1);
    return new FileSplit(
        first.getPath(),
        first.getStart(),
        first.getLength(),
        blocks.length == 0 ? new String[0] : blocks[0].getHosts());
  }

  static List<FileSplit> recall(FileSplit first, Configuration job) throws IOException {
    List<FileSplit> share = new ArrayList<>();
    share.add(first);
    for (String piece : job.getStringCollection(key(first))) {
      String[] words = piece.split(" ");
      share.add(
          new FileSplit(
              new Path(URLDecoder.decode(words[0], "UTF-8")),
              0,
              Long.parseLong(words[1]),
              new String[0]));
    }
    return share;
  }

  private static String key(FileSplit first) throws IOException {
    return "drover.input.after." + encode(first.getPath()) + "." + first.getStart();
  }

  private static String encode(Path path) throws IOException {
    return URLEncoder.encode(path.toString(), "UTF-8");
  }
}
