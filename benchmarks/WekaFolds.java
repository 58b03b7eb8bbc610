import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import weka.classifiers.Classifier;
import weka.classifiers.lazy.IB1;
import weka.classifiers.trees.Id3;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** For each folder named on standard input, prints training and test accuracy of three learners. */
public class WekaFolds {
    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String folder; (folder = input.readLine()) != null; ) {
            Instances train = read(folder + "/train.arff");
            for (Classifier learner : new Classifier[] {new Id3(), new J48(), new IB1()}) {
                learner.buildClassifier(train);
                System.out.print(accuracy(learner, read(folder + "/seen.arff")) + " ");
                System.out.print(accuracy(learner, read(folder + "/test.arff")) + " ");
            }
            System.out.println();
        }
    }

    static Instances read(String path) throws Exception {
        try (FileReader file = new FileReader(path)) {
            Instances rows = new Instances(new BufferedReader(file));
            rows.setClassIndex(rows.numAttributes() - 1);
            return rows;
        }
    }

    /** A row that Id3 leaves unclassified counts as wrong. */
    static double accuracy(Classifier learner, Instances rows) throws Exception {
        int right = 0;
        for (int row = 0; row < rows.numInstances(); row++) {
            if (learner.classifyInstance(rows.instance(row)) == rows.instance(row).classValue()) {
                right++;
            }
        }
        return right / (double) rows.numInstances();
    }
}
